-- Writes the files that the manual's examples take for a reader's own: 20 items, answered by 600 people.
local ITEMS, PEOPLE = 20, 600
math.randomseed(1)

local function normal()
    return math.sqrt(-2 * math.log(1 - math.random())) * math.cos(2 * math.pi * math.random())
end

local function write(path, header, count, make_row)
    local file <close> = assert(io.open(path, "w"))
    file:write(header, "\n")
    for row = 1, count do
        file:write(table.concat(make_row(row), ","), "\n")
    end
end

local items = {}
for i = 1, ITEMS do
    items[i] = { ("q%02d"):format(i), "2pl", 0.8 + i % 5 / 5, (i * 7 % ITEMS - 9.5) / 6 }
end

local function names(suffix)
    local list = {}
    for i, item in ipairs(items) do
        list[i] = item[1] .. suffix
    end
    return table.concat(list, ",")
end

-- The first four items are harder by `shift`.
local function answers(theta, shift)
    local list = {}
    for i, item in ipairs(items) do
        local z = item[3] * (theta - item[4] - (i <= 4 and shift or 0))
        list[i] = math.random() < 1 / (1 + math.exp(-z)) and 1 or 0
    end
    return table.concat(list, ",")
end

write("items.csv", "item,model,a,b", ITEMS, function(i)
    return items[i]
end)
write("key.csv", "item,key", ITEMS, function(i)
    return { items[i][1], 1 }
end)
write("exam.csv", "student,gender,version," .. names(""), PEOPLE, function(p)
    local gender, version = p % 4 < 2 and "f" or "m", p % 2 == 0 and "B" or "A"
    return { "s" .. p, gender, version, answers(normal(), version == "B" and 1.5 or 0) }
end)
for _, path in ipairs({ "answers.csv", "retest.csv" }) do
    write(path, "id," .. names(""), PEOPLE, function(p)
        return { "s" .. p, answers(normal(), 0) }
    end)
end
write("waves.csv", "id," .. names("_t1") .. "," .. names("_t2"), PEOPLE, function(p)
    local theta = normal()
    return { "s" .. p, answers(theta, 0), answers(theta + 0.5 + normal() / 2, 0) }
end)
