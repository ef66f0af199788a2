-- Runs a call and makes every table of its result. Prints the cpu seconds of the call and of the tables,
-- and the slowest table. What several tables share counts for the first.
-- Usage: ogive run tables.lua CALL [:METHOD(...)]
local call, method = ...
local began = os.clock()
local code = ("local result = %s; local _ = result%s; return result"):format(call, method or "")
local result = assert(load(code))()
local called = os.clock()
local slowest, longest = "", 0.01
for _, name in ipairs(result.tables) do
    local start = os.clock()
    result:columns(name)
    local seconds = os.clock() - start
    if seconds > longest then
        slowest, longest = ("`%s` %.2f"):format(name, seconds), seconds
    end
end
print(("%.2f %.2f %s"):format(called - began, os.clock() - called, slowest))
