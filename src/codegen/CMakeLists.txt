tornado_component(codegen USES tornado_ir)
