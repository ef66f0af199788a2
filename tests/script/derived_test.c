#include "support/test.h"

static struct outcome with_run(const char *lua)
{
    g_autofree char *script = g_strconcat("m = ogive.mcmc('lsat7', { draws = 1000, seed = 1 })\n"
                                          "function gap(p) return p['b[item2]'] - p['b[item1]'] end\n"
                                          "function last(run, back) local rows = run:table('parameters'); "
                                          "return rows[#rows - (back or 0)] end\n",
                                          lua, NULL);
    return test_shell("cd %s; ogive run %s", test_folder(), test_file("derive.lua", script));
}

static void check_runs(const char *lua)
{
    struct outcome outcome = with_run(lua);
    if (outcome.status != 0)
        FAIL("%s", outcome.err);
}

TEST(a_derived_copy_of_a_parameter_has_its_figures)
{
    check_runs("d = m:derive{ copy = function(p) return p['b[item1]'] end }\n"
               "for _, row in ipairs(m:table('parameters')) do\n"
               "    if row.name == 'b[item1]' then own = row end\n"
               "end\n"
               "for key, value in pairs(own) do assert(key == 'name' or last(d)[key] == value, key) end\n"
               "assert(d:columns('warmup').copy[7] == m:columns('warmup')['b[item1]'][7])\n"
               "assert(d.aic == m.aic and d:table('items')[1].b == m:table('items')[1].b)");
}

TEST(a_function_can_go_through_all_the_parameters)
{
    check_runs("d = m:derive{ total = function(p)\n"
               "    local sum = 0\n"
               "    for name, value in pairs(p) do sum = sum + (name:find('^b') and value or 0) end\n"
               "    return sum end }\n"
               "local sum = 0\n"
               "for _, row in ipairs(m:table('items')) do sum = sum + row.b end\n"
               "assert(sum < -5 and math.abs(last(d).mean - sum) < 1e-5)");
}

TEST(derived_parameters_build_on_each_other_and_an_indicator_leaves_the_verdict_alone)
{
    check_runs("d = m:derive{ gap = gap }:derive{ sure = function(p) return p.gap > -9 end,\n"
               "                                  wide = function(p) return p.gap > 1.3 end }\n"
               "local wide = 0\n"
               "for _, draw in ipairs(m:table('draws')) do wide = wide + (gap(draw) > 1.3 and 1 or 0) end\n"
               "assert(wide > 0 and wide < 4000 and math.abs(last(d).mean - wide / 4000) < 1e-9)\n"
               "assert(last(d, 1).mean == 1 and m.converged and d.converged)");
}

TEST(a_derived_parameter_that_has_not_converged_says_so)
{
    check_runs("d = m:derive{ values = { chain = m:columns('draws')['.draw'] } }\n"
               "assert(not d.converged and d.caution:find('chain'))");
}

TEST(derived_parameters_are_saved_without_their_code)
{
    check_runs(
        "d = m:derive{ gap = gap }; ogive.save('run.ogive', { results = { d = d } })\n"
        "again = ogive.open('run.ogive').d\n"
        "assert(last(again).name == 'gap' and last(again).rhat == last(d).rhat and again.aic == d.aic)\n"
        "assert(ogive.plot(again, { picture = 'trace', row = 'gap' }))\n"
        "assert(table.concat(again:extend{ draws = 5 }.notes):find('Derive them again'))");
}

TEST(a_faulty_derivation_names_its_cause)
{
    CHECK_CONTAINS(with_run("m:derive{ x = function(p) return p.nothing end }").err, "no parameter nothing");
    CHECK_CONTAINS(with_run("m:derive{ x = function() end }").err, "x must return a finite number");
    CHECK_CONTAINS(with_run("m:derive{ ['b[item1]'] = gap }").err, "already has a parameter b[item1]");
    CHECK_CONTAINS(with_run("m:derive{ values = { x = { 1, 2 } } }").err, "has 2 rows");
    CHECK_CONTAINS(with_run("ogive.fit('lsat7'):derive{ x = gap }").err, "takes a run of mcmc");
}
