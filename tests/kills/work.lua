-- Typed into the workbench by ./run: resumes the saved run or starts one, and saves until it is killed.
local settings = dofile("settings.lua")
if io.open("work.ogive") then
    ogive.open("work.ogive")
else
    ogive.start("mcmc", "icar16", settings)
end
local job = ogive.job("m1"):pace(60)
assert(job.state ~= "stopped", "the run was saved as stopped, and cannot be resumed")
local log = assert(io.open("saved", "a"))
log:setvbuf("line")
print("sampling" .. " and saving")
while true do
    local progress = job.progress
    ogive.save("work.ogive")
    log:write(math.floor((progress or 0) * (settings.warmup + settings.draws)), "\n")
end
