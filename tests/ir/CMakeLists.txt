tornado_test(ir USES tornado_ir)
