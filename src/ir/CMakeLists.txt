tornado_component(ir USES tornado_support)
