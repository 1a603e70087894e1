# Reads parameters.txt and then the C header. One of the other scripts follows this one, and writes in its END.
# Parameters after a gap are a function's local variables.

BEGIN {
    HANDLE = "MPI_(Comm|Datatype|Errhandler|File|Group|Info|Message|Op|Request|Session|Win)"
}

FILENAME ~ /parameters\.txt$/ {
    if (/^ +[a-z]/) read_key($1, rest_of_line())
    else if (/ : /) read_pattern()
    else if ($1 == "add") read_function($2, substr($0, index($0, $3)))
    else if ($1 == "rename") renamed[++renames] = rest_of_line()
    else if (/^[a-z]/) setting[$1] = joined(setting[$1], "|", rest_of_line())
    next
}

/^#define MPIX?_/ {
    constant_name[++constants] = $2
    constant_text[constants] = substr($0, index($0, $2) + length($2) + 1)
}

/^HWM_FUNCTION/ {
    declaration = $0
    while (declaration !~ /;$/ && (getline) > 0) declaration = declaration $0
    gsub(/^HWM_FUNCTION\(|\);$/, "", declaration)
    result_type = substr(declaration, 1, index(declaration, ",") - 1)
    sub(/^[^,]*, *MPI_/, "", declaration)
    sub(/, */, "", declaration)
    read_function(result_type, declaration)
}

function rest_of_line(    text) {
    text = $0
    sub(/^ *[^ ]+ +/, "", text)
    return text
}

function read_pattern(    sides) {
    if (keys_seen || !rules) rules++
    keys_seen = 0
    split($0, sides, " : ")
    pattern_rule[++patterns] = rules
    pattern_call[patterns] = sides[1]
    pattern_declaration[patterns] = "^(const )?(" replace(sides[2], "HANDLE", HANDLE) ")$"
}

function read_key(word, text) {
    keys_seen = 1
    rule[rules, word] = joined(rule[rules, word], "\n    ", text)
}

function joined(list, separator, item) {
    return list == "" ? item : list separator item
}

function read_function(type, text) {
    gsub(/ +/, " ", text)
    gsub(/\* /, "*", text)
    if (sub(/, \.\.\./, "", text)) type = "void" # MPI_Pcontrol, which has no ierror
    sub(/\(void\)/, "()", text)
    result[++functions] = type
    prototype[functions] = text
}

# Unlike gsub, takes both texts literally.
function replace(text, old, new,    done, at) {
    for (done = ""; (at = index(text, old)); text = substr(text, at + length(old)))
        done = done substr(text, 1, at - 1) new
    return done text
}

function fail(message) {
    print "Fortran generator: " message | "cat >&2"
    exit 1
}

# Makes function f, as `interface` has it, the current call. Returns whether it is there. Sets
#   call, base, large   such as Send_c, Send and _c
#   context, deferred   what a rule's CALL is matched against, and whether buffers come as descriptors
#   count               of parameters; see select_parameter for each
function select_call(f, interface,    list, declarations, i) {
    call = base = substr(prototype[f], 1, index(prototype[f], "(") - 1)
    large = sub(/_c$/, "", base) ? "_c" : ""
    list = substr(prototype[f], length(call) + 2, length(prototype[f]) - length(call) - 2)
    context = base "(" list ") " interface
    if (context ~ setting["omit"]) return 0
    if (large && interface != "mpi_f08" && !(interface == "mpi" && context ~ setting["large"])) return 0
    if (interface != "mpif.h" && context ~ setting["deferred"]) context = context " deferred"
    count = split(list, declarations, ", ")
    deferred = 0
    for (i = 1; i <= count; i++) {
        select_parameter(i, with_fortran_name(declarations[i]))
        if (storage[i] == "CFI_cdesc_t") deferred = 1
    }
    return 1
}

function with_fortran_name(declaration,    i, words) {
    for (i = 1; i <= renames; i++) {
        split(renamed[i], words, " ")
        if (context ~ words[1]) declaration = replace(declaration, words[2], words[3])
    }
    return declaration
}

function select_parameter(i, declaration,    words, n) {
    rule_of[i] = find_rule(declaration)
    is_const[i] = sub(/^const /, "", declaration)
    is_array[i] = declaration ~ /\[/
    is_value[i] = declaration !~ /[*[]/
    sub(/\[.*/, "", declaration)
    n = split(declaration, words, /[ *]+/)
    type[i] = words[1]
    name[i] = words[n]
    is_handle[i] = type[i] ~ "^" HANDLE "$"
    storage[i] = key(i, "takes", is_handle[i] ? "int" : type[i] ~ /_function/ ? "hwm_procedure" : type[i])
}

function find_rule(declaration,    p) {
    for (p = 1; p <= patterns; p++) {
        if (!((p, declaration) in fits)) fits[p, declaration] = declaration ~ pattern_declaration[p]
        if (fits[p, declaration] && context ~ pattern_call[p]) return pattern_rule[p]
    }
    fail("no rule for `" declaration "` of MPI_" call)
}

function key(i, word, otherwise) {
    return (rule_of[i], word) in rule ? rule[rule_of[i], word] : otherwise
}

function is_in_fortran(i) {
    return key(i, "fortran") != "none"
}

# The current call's specific name, as the standard has it, without MPI_.
function specific_name(interface) {
    if (interface == "mpi_f08") return call (deferred ? "_f08ts" : "_f08")
    return call (deferred ? "_fts" : "")
}
