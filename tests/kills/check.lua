-- For ./run. `prepare` makes the uninterrupted run; `check AUTOSAVE...` compares what a kill left with it.
local command = ...
local settings = { model = "2pl", chains = 2, warmup = 150, draws = 1200, seed = 7 }

local function append(path, text)
    assert(assert(io.open(path, "a")):write(text)):close()
end

if command == "prepare" then
    append("settings.lua", "return " .. ogive.show(settings))
    append("finished", "")
    ogive.save("whole.ogive", { results = { m1 = ogive.mcmc("icar16", settings) } })
    return
end

local whole = ogive.open("whole.ogive").m1:columns("draws")

-- Returns how many draws each chain has kept.
local function check_draws(path)
    local run = ogive.open(path).m1
    local kept = run and run.draws or 0
    for name, values in pairs(kept > 0 and run:columns("draws") or {}) do
        for at = 0, name == ".draw" and -1 or #values - 1 do
            local expected = whole[name][at // kept * settings.draws + at % kept + 1]
            assert(values[at + 1] == expected, path .. " differs from the uninterrupted run in " .. name)
        end
    end
    return kept
end

for _, autosave in ipairs({ select(2, ...) }) do
    check_draws(autosave)
end

local reported
for line in io.lines("saved") do
    reported = math.max(reported or 0, tonumber(line))
end
if reported or io.open("work.ogive") then
    local kept = check_draws("work.ogive")
    assert(settings.warmup + kept >= (reported or 0), "work.ogive has fewer draws than were reported saved")
    if kept == settings.draws then
        append("finished", "\n")
        os.remove("work.ogive")
        os.remove("saved")
    end
end
