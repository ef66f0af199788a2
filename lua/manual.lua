-- The manual page ogive-reference(3), from the operation table and lua/definitions.lua.
local core = ...

local reference, lines = core.load("reference")(core), {}

local function escape(text)
    return (text:gsub("\\", "\\e"):gsub("[\"'`^~-]", {
        ['"'] = "\\(dq", ["'"] = "\\(aq", ["`"] = "\\(ga", ["^"] = "\\(ha", ["~"] = "\\(ti", ["-"] = "\\-",
    }):gsub("[\194-\244][\128-\191]+", function(character)
        return ("\\[u%04X]"):format(utf8.codepoint(character))
    end):gsub("^%.", "\\&."))
end

-- The arguments are text, whatever they hold.
local function add(format, ...)
    local texts = { ... }
    for i, text in ipairs(texts) do
        texts[i] = escape(text)
    end
    lines[#lines + 1] = format:format(table.unpack(texts))
end

local function add_entry(entry, members)
    add("%s", entry.help)
    if entry.example then
        add('.PP\n.RS\n.EX \\" lua\n%s\n.EE\n.RE', entry.example)
    end
    for _, member in ipairs(members) do
        if member.kind then
            add(".TP\n\\fB%s\\fP (%s)\n%s", member.name, member.kind, member.help)
        elseif member.help ~= "" then
            add(".TP\n.B %s\n%s", member.name, member.help)
        end
    end
end

local function add_functions(prefix)
    for _, entry in ipairs(reference.under(prefix)) do
        add('.SS "%s"', entry.call)
        add_entry(entry, entry.members)
    end
end

-- An option is explained where it first comes, and only named after that.
local function add_operations()
    local first_in = {}
    for _, operation in ipairs(core.operations()) do
        local own, shared = {}, {}
        for _, option in ipairs(operation.options) do
            local key = option.name .. option.kind .. option.help
            local home = first_in[key]
            if home then
                shared[#shared + 1] = not shared[home] and home or nil
                shared[home] = (shared[home] and shared[home] .. ", " or "") .. option.name
            else
                first_in[key], own[#own + 1] = operation.name, option
            end
        end
        add('.SS "ogive.%s(%s, options)"', operation.name, operation.input)
        operation.help = operation.help:gsub("^%l", string.upper) .. "."
        add_entry(operation, own)
        for _, home in ipairs(shared) do
            add(".TP\nAs for \\fBogive.%s\\fP:\n%s", home, shared[home])
        end
    end
end

add([[
.TH OGIVE-REFERENCE 3 "" "Ogive" "Ogive manual"
.SH NAME
ogive\-reference \- every function and option of Ogive's Lua interface
.SH DESCRIPTION
.B ogive \-\-lua\-reference
writes this page from the descriptions that the program itself uses.
.BR ogive\-lua (3)
is the introduction.
.SH OPERATIONS
Each returns a result, and is also a method of every result.]])
add_operations()
add(".SH FUNCTIONS")
add_functions("ogive.")
for _, class in ipairs(reference.classes) do
    if class.name ~= "ogive" then
        add(".SH %s", class.name == "ui" and "THE WORKBENCH" or class.name:upper() .. "S")
        add_entry(class, class.members)
        add_functions(class.name == "ui" and "ogive.ui." or class.name .. ":")
    end
end
add(".SH SEE ALSO\n.BR ogive (1),\n.BR ogive\\-lua (3),\n.BR ogive\\-config (5)\n")
return table.concat(lines, "\n")
