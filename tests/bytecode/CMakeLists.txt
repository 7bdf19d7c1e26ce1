tornado_test(bytecode USES tornado_bytecode)
