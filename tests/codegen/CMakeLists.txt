tornado_test(codegen USES tornado_codegen)
