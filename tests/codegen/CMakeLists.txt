tornado_test(codegen USES tornado_codegen tornado_passes)
