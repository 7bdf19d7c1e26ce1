tornado_test(support USES tornado_support)
