-- What lua/definitions.lua says of each class and function, as data for help, completion and the manual.
local core = ...

local reference = { classes = {}, functions = {} }

local function add(list, entry)
    list[#list + 1], list[entry.name] = entry, entry
end

-- Such as "seconds? number # How long to wait."
local function read_member(text)
    local name, optional, rest = text:match("^([%w_.]+)(%??)%s+(.*)")
    return name and { name = name, optional = optional ~= "", help = rest:match("# (.*)") or "" }
end

local function read_block(block)
    local entry, prose = { members = {} }, {}
    for line in block:gmatch("[^\n]+") do
        local tag, rest = line:match("^%-%-%-@(%a+)%s*(.*)")
        local example = line:match("^%-%-%-`([^`]*)`$")
        if tag == "param" or tag == "field" then
            entry.members[#entry.members + 1] = read_member(rest)
        elseif tag == "class" then
            entry.class = rest:match("^ogive%.([%w_]+)") or rest
        elseif example then
            entry.example = (entry.example and entry.example .. "\n" or "") .. example:gsub("; ", "\n")
        elseif not tag then
            prose[#prose + 1] = line:match("^%-%-%-(.+)")
        end
    end
    entry.help = table.concat(prose, " "):gsub("`", "")
    local name, parameters = block:match("\nfunction ([%w_.:]+)(%b())")
    entry.name = name or entry.class
    entry.call = name and name:gsub("^%u", string.lower) .. parameters
    return entry
end

for block in (core.definitions .. "\n"):gmatch("(.-)\n\n") do
    local entry = read_block(block)
    if entry.name then
        add(entry.call and reference.functions or reference.classes, entry)
    end
end

-- The functions whose names begin with `prefix` and go no further.
function reference.under(prefix)
    local found = {}
    for _, entry in ipairs(reference.functions) do
        entry.short = entry.name:match("[%w_]+$")
        found[#found + 1] = prefix .. entry.short == entry.name and entry or nil
    end
    return found
end

return reference
