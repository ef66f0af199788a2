-- Runs first in every Lua state: sets up `ogive`, `print` and `help`, and returns the console's functions.
local ogive, core = ...

local operations = core.keys(ogive)
local show = core.load("show")(core)
local stdout, exit = io.stdout, os.exit

---Prints its values. Tables are written out, and text cannot act on a terminal.
---@param ... any
function _G.print(...)
    local words, parts = table.pack(...), {}
    for i = 1, words.n do
        local text = type(words[i]) == "string" and words[i] or show(words[i])
        local tall = type(words[i]) ~= "string" and text:find("\n")
        parts[i] = i == words.n and text or text .. (tall and "\n" or "\t")
    end
    local line = table.concat(parts)
    stdout:write(core.on_terminal and line:gsub("[^\t\n]+", core.safe) or line, "\n")
end

local GUIDE = [[

A result has the fields of its summary (fit.loglik), and:
  fit.notes  fit.caution  fit.tables  fit.summary
  fit:table("items")       rows, each a record
  fit:columns("items")     columns, each an array
  fit:write("items.csv", { table = "items" })
  d:fit{ model = "2pl" }   any operation, as a method

ogive.last is the latest result. help(ogive.fit) lists options.
]]

---Explains an operation or a result, or with nothing lists the operations.
---@param subject? function|string|ogive.Result
function ogive.help(subject)
    if getmetatable(subject) == "ogive.result" then
        stdout:write(tostring(subject), "\n", GUIDE)
        return
    end
    for _, name in ipairs(operations) do
        if subject == name or subject == ogive[name] then
            stdout:write(core.describe(name))
            return
        end
    end
    stdout:write("Operations, called as ogive.NAME(input, { option = value }):\n", core.describe(), GUIDE)
end

ogive.show = show
_G.ogive, _G.help, package.loaded.ogive = ogive, ogive.help, ogive

-- luacheck: globals os.exit os.setlocale
os.setlocale = nil -- another locale would make 1.5 read as 1, on every thread
function os.exit(...)
    core.report_notes()
    exit(...)
end

if core.in_workbench then
    core.load("confine")(core)
end

return core.load("console")(ogive, core)
