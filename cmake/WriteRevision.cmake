# Writes VERSION, and the branch and the commit of SOURCE into the folder TO, for `tornado --version`.
function(ask_git variable)
  execute_process(COMMAND git -C ${SOURCE} rev-parse ${ARGN} HEAD
    OUTPUT_VARIABLE answer OUTPUT_STRIP_TRAILING_WHITESPACE RESULT_VARIABLE status ERROR_QUIET)
  if(NOT status EQUAL 0)
    set(answer unknown)
  endif()
  set(${variable} "${answer}" PARENT_SCOPE)
endfunction()

ask_git(branch --abbrev-ref)
ask_git(commit --short)
set(revision "branch=${branch}\ncommit=${commit}\n")
file(WRITE ${TO}/revision "${revision}")
file(WRITE ${TO}/tornado.release "version=${VERSION}\n${revision}")
