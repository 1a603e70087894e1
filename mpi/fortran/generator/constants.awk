# Writes the header's constants, in lines that are both fixed-form and free-form Fortran.
# `part` is integers, handles (as integers) or typed_handles. Pointers and the tool interface are left out.

END {
    for (c = 1; c <= constants; c++) {
        if (constant_name[c] ~ /^MPI_(T|F|F08)_/ || constant_text[c] ~ /\*/) continue
        cast = match(constant_text[c], /MPI_[A-Za-z]+/) ? substr(constant_text[c], RSTART, RLENGTH) : ""
        if ((cast ~ ("^" HANDLE "$")) == (part == "integers")) continue
        value = number(replace(constant_text[c], cast ? cast : "()", ""))
        if (constant_name[c] ~ /^MPI_MAX_/) value-- # no room is needed for a null
        if (part == "typed_handles")
            print "type(" cast "), parameter :: " constant_name[c] " = " cast "(" value ")"
        else
            printf("      INTEGER%s %s\n      PARAMETER (%s = %d)\n", (cast == "MPI_Offset" ? "(MPI_OFFSET_KIND)" : ""),
                constant_name[c], constant_name[c], value)
    }
}

function number(text,    i, value) {
    gsub(/[()]/, "", text)
    if (text ~ /^-?[0-9]+$/) return text + 0
    if (text !~ /^0x[0-9a-f]+$/) fail(constant_name[c] " is not a number")
    for (i = 3; i <= length(text); i++) value = 16 * value + index("123456789abcdef", substr(text, i, 1))
    return value
}
