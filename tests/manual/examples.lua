-- Runs the examples of one page, in the current folder. `run` sets that up and calls this.
local blocks, terminal = require("blocks"), require("terminal")
local top, page, work = ...

local quote, shell = terminal.quote, terminal.shell
local printed = "" -- by the latest example

local function write(path, text)
    local file <close> = assert(io.open(path, "w"))
    file:write(text)
end

local function run(command, expected)
    local status
    printed, status = shell(command)
    if status ~= (expected or 0) then
        error(("exit status %d:\n%s"):format(status, printed:sub(-1500)), 0)
    end
end

-- Spaces of any length match, and "..." matches anything on one line. Returns the first line that is absent.
local function first_absent(lines, text)
    local at = 1
    for line in lines:gmatch("[^\n]+") do
        local pattern = line:match("^%s*(.-)%s*$"):gsub("%p", "%%%0"):gsub(" *%%%.%%%.%%%. *", "[^\n]-")
        at = text:find((pattern:gsub(" +", "[ \t]+")), at)
        if not at then
            return line
        end
    end
end

function _G.print(...)
    for i = 1, select("#", ...) do
        local value = select(i, ...)
        local text = type(value) == "string" and value or ogive.show(value)
        printed = printed .. (i > 1 and "\t" or "") .. text
    end
    printed = printed .. "\n"
end

-- Each returns nothing if it ran the block, false if the block is no example, or else why it did not run.
local kinds = {}

function kinds.sh(block)
    run("set -e\n" .. block.code, tonumber(block.argument:match("exit (%d+)")))
end

function kinds.lua(block)
    printed = ""
    assert(load(block.code, "=example", "t"))()
end

function kinds.file(block)
    local path = block.argument:gsub("^~/", "")
    run(('mkdir -p "$(dirname %s)"'):format(quote(path)))
    write(path, block.code)
    assert(not path:find("%.lua$") or assert(loadfile(path)))
end

function kinds.output(block)
    if terminal.is_open() then
        terminal.await(function(screen)
            return not first_absent(block.code, screen)
        end, block.code)
    elseif first_absent(block.code, printed) then
        error(("the output lacks:\n%s\n%s"):format(first_absent(block.code, printed), printed), 0)
    end
end

function kinds.terminal(block)
    for command in block.code:gmatch("[^\n]+") do
        terminal.open(command, work)
    end
end

-- A word such as <Converged> among the keys waits for the screen to show it.
function kinds.keys(block)
    for keys, text in (block.code .. "<>"):gmatch("([^<]*)<(.-)>") do
        terminal.press(keys)
        kinds.output({ code = text })
    end
    return false
end

-- A console shows the value of a bare expression, which in a file would be a mistake.
function kinds.console(block)
    local code = ""
    for line in block.code:gmatch("[^\n]+") do
        local shown = load(code) and load("return " .. line) and not load(line)
        code = code .. (shown and "print(" .. line .. "\n)" or line) .. "\n"
    end
    local script, outcome = work .. "/typed.lua", work .. "/outcome"
    os.remove(outcome)
    write(work .. "/example.lua", code)
    write(script, ([[local _, problem = pcall(dofile, %q)
        io.open(%q, "w"):write(tostring(problem), "\n"):close()]]):format(work .. "/example.lua", outcome))
    if not terminal.is_open() then
        terminal.open("ogive", work)
    end
    terminal.press("M-7 " .. quote(("dofile(%q)"):format(script)) .. " Enter")
    terminal.await(function()
        return select(2, shell("test -s " .. quote(outcome))) == 0
    end, "the end of the example")
    local problem = shell("cat " .. quote(outcome))
    assert(problem == "nil\n", problem)
end

function kinds.r(block)
    for package in (block.code:gsub("library%((%w+)%)", "%1::") .. " base::"):gmatch("(%w+)::") do
        if select(2, shell(("Rscript -e 'library(%s)'"):format(package))) ~= 0 then
            return "it needs Rscript on the path, with the package " .. package
        end
    end
    write(work .. "/example.R", block.code)
    run("Rscript " .. quote(work .. "/example.R"))
end

function kinds.make(block)
    for line in block.code:gmatch("[^\n]+") do
        local arguments = line:match("%f[%w]make%f[%W]([^#&]*)")
        run(arguments and ("make -n -C %s %s"):format(quote(top), arguments) or ":")
    end
    return "its targets exist; make installcheck builds and installs"
end

function kinds.elsewhere(block)
    return assert(block.argument:match(".+"), "say what it needs")
end

function kinds.text(block)
    assert(not ("\n" .. block.code):find("\n[ $]*ogive[ .]%l") and not block.code:find("= ogive%.%l")
        or block.argument == "screen", "this looks like an example; mark it as one")
    return false
end

-- A synopsis gives the form of a command, with words such as FILE for the parts that vary.
function kinds.synopsis(block)
    return not block.code:find("%f[%w]%u%u%u") and kinds.text(block)
end

local KEEPS_THE_WORKBENCH = { output = true, keys = true, console = true, text = true }

local function try(block)
    local kind = kinds[block.kind]
    if not kind then
        error("the block has no known kind; see tests/manual/README.md", 0)
    elseif block.argument:find("%f[%w]slow$") and not os.getenv("SLOW") then
        return "it is slow; SLOW=1 runs it"
    elseif not KEEPS_THE_WORKBENCH[block.kind] then
        terminal.close()
    end
    return kind(block)
end

local verdict, ran, failed = {}, 0, 0
local path = page:find("^/") and page or top .. "/" .. page
for _, block in ipairs(page == "operations" and blocks.of_operations() or blocks.of_page(path)) do
    local sound, reason = pcall(try, block)
    if not sound or reason then
        local word = sound and "not run" or "FAIL"
        verdict[#verdict + 1] = ("%s %s:%s: %s\n"):format(word, page, block.line, reason)
    end
    ran, failed = ran + (reason == nil and 1 or 0), failed + (sound and 0 or 1)
end
terminal.close()
write(work .. "/verdict", ("%s%s: %d passed, %d failed\n"):format(table.concat(verdict), page, ran, failed))
os.exit(failed == 0)
