tornado_test(passes USES tornado_passes)
