tornado_component(passes USES tornado_ir)
