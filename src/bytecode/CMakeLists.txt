tornado_component(bytecode USES tornado_ir)
