# Copies each Maven module FROM/tornado-<name>, with the libraries in its lib folder, to TO/<name>.
foreach(name tools tests examples benchmarks)
  file(GLOB jars ${FROM}/tornado-${name}/tornado-${name}.jar ${FROM}/tornado-${name}/lib/*.jar)
  file(REMOVE_RECURSE ${TO}/${name})
  file(COPY ${jars} DESTINATION ${TO}/${name})
endforeach()
