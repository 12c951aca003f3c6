# Reads the samples of a Markdown page. A sample is known by the line on which its code starts. It sets:
#   sample_lines, code_<line>     every sample, and its code
#   output_lines, output_<line>   those that a ```text block follows directly, and its text
function(steep_read_samples page)
  file(READ ${page} rest)
  string(APPEND rest "\n")
  set(samples "")
  set(outputs "")
  set(number 0)
  set(start "")  # of the open block
  set(last_sample "")  # while only blank lines have followed it

  # The text never becomes a list, which semicolons and brackets would break.
  while(NOT rest STREQUAL "")
    string(FIND "${rest}" "\n" end)
    string(SUBSTRING "${rest}" 0 ${end} text)
    math(EXPR end "${end} + 1")
    string(SUBSTRING "${rest}" ${end} -1 rest)
    math(EXPR number "${number} + 1")

    if(start AND text MATCHES "^ *```[ \r]*$")
      if(language STREQUAL "text" AND last_sample)
        list(APPEND outputs ${last_sample})
        set(output_${last_sample} "${block}" PARENT_SCOPE)
      endif()
      set(last_sample "")
      if(language MATCHES "^(cpp|c\\+\\+)$")
        list(APPEND samples ${start})
        set(code_${start} "${block}" PARENT_SCOPE)
        set(last_sample ${start})
      endif()
      set(start "")
    elseif(start)
      # A block in a list is indented.
      if(text MATCHES "^${indent}(.*)$")
        set(text "${CMAKE_MATCH_1}")
      endif()
      string(APPEND block "${text}\n")
    elseif(text MATCHES "^( *)``` *([a-z+]*)[^`]*$")
      set(indent "${CMAKE_MATCH_1}")
      set(language "${CMAKE_MATCH_2}")
      set(block "")
      math(EXPR start "${number} + 1")
    elseif(text MATCHES "[^ \r]")
      set(last_sample "")
    endif()
  endwhile()

  if(start)
    message(FATAL_ERROR "${page}:${start}: this block has no end")
  endif()
  set(sample_lines ${samples} PARENT_SCOPE)
  set(output_lines ${outputs} PARENT_SCOPE)
endfunction()
