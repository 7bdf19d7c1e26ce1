tornado_component(support USES fmt_headers xxhash_headers Threads::Threads ${CMAKE_DL_LIBS})
