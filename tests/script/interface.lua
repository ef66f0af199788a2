-- The Lua interface, as a script meets it. Under the sanitizers its errors also show that nothing leaks.
local function same(actual, expected)
    if actual ~= expected then
        error(("got %s, not %s"):format(ogive.show(actual), ogive.show(expected)), 2)
    end
end

local function fails(part, action, ...)
    local done, message = pcall(action, ...)
    if done or not message:find(part, 1, true) then
        error(("wanted an error with %q, got %s"):format(part, message), 2)
    end
end

local data = ogive.read("lsat7")
local described = data:describe()

do -- results
    same(data.kind, "data")
    same(math.type(data.persons), "integer")
    same(described.alpha, ogive.describe("lsat7").summary.alpha)
    same(described.no_such_field, nil)
    same(described.caution, nil)
    same(described:table("items")[2].mean, 0.658)
    same(described:table("items")[2].flag, nil)
    same(described:columns("items").item[5], "item5")
    same(described.tables[1], "items")
    same(ogive.last, ogive.last)
    same(require("ogive"), ogive)
    assert(tostring(data):find("1000 people") and #data.notes > 0)
    fails("It has: items", described.table, described, "itmes")
    fails("with a colon", described.table, "items")
    fails("two options", described.write, described, "-", { fromat = "csv" })
end

do -- options
    same(ogive.read("lsat7", { items = { "item1", "item2" } }).items, 2)
    same(ogive.read("lsat7", { items = "item1,item3:item5" }).items, 4)
    same(ogive.read("lsat7", { roles = { item1 = "ignored", item2 = "ignored" }, threads = 1.0 }).items, 3)
    fails('did you mean "items"', ogive.read, "lsat7", { itmes = "x" })
    fails("1 to 256", ogive.read, "lsat7", { threads = 1.5 })
    fails("one value, not a list", ogive.read, "lsat7", { id = { "a", "b" } })
    fails("cannot be a function", ogive.read, "lsat7", { id = print })
    fails("cannot hold a table", ogive.read, "lsat7", { items = { "a", {} } })
    fails("does not take a result", ogive.read, "lsat7", { id = data })
    fails("by name in one table", ogive.read, "lsat7", "item1")
    fails("needs its DATA first", ogive.read)
    fails("with a dot", ogive.read, ogive, "lsat7")
    fails("absent.csv", coroutine.wrap(ogive.read), "absent.csv", { items = { "a" } })
end

do -- Lua tables as data
    local function items_of(source)
        return ogive.show(ogive.describe(source):table("items"))
    end
    local columns = items_of({ q10 = { 1, 1, 0, 0 }, q2 = { 1, nil, 1, 0 }, q1 = { 0, 1, 1, 0 } })
    assert(columns:find("q1 .*q2 +3 .*q10 "))
    same(items_of({ { "q1", "q2", "q10" }, { 0, 1, 1 }, { 1, nil, 1 }, { 1, 1, 0 }, { 0, 0, 0 } }), columns)
    same(items_of({
        { q1 = 0, q2 = true, q10 = 1 },
        { q1 = 1, q10 = "1" },
        { q1 = 1, q2 = true, q10 = 0 },
        { q1 = 0.0, q2 = 0, q10 = 0 },
    }), columns)
    same(ogive.read({ { 1, 0 }, { 0, 1 }, { 1, 1 } }).persons, 3)
    fails("Row 2 is a number", ogive.read, { { 1 }, 2 })
    fails('Row 1, column "a" is a function', ogive.read, { { a = print } })
    fails("Write every row the same way", ogive.read, { { 1, a = 1 } })
    fails("Options go in a second table", ogive.read, { items = "q*" })
    fails("two columns", ogive.read, { { "a", "a" }, { 1, 0 } })
    fails("The limits are", ogive.read, { a = { [1 << 40] = 1 } })
end

do -- showing values
    local loop = {}
    loop.again = loop
    same(ogive.show(loop), "{ again = { ... } }")
    same(ogive.show({ 1, "a\27", [5] = true, z = {}, ["end"] = 2 }),
        '{ 1, "a\\027", [5] = true, ["end"] = 2, z = {} }')
    same(ogive.show({ { a = 1, b = "x" }, { a = 20 } }), "   a  b\n   1  x\n  20")
    same(ogive.show({ { a = {} } }), "{ { a = {} } }")
    assert(ogive.show(described:table("items")):find("^  item +n +missing"))
end

print("all passed")
