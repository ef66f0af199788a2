/* Times the workbench through a pseudo-terminal: the first screen, and keys while it is busy. */
#include <poll.h>
#include <pty.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { STARTS = 20, PRESSES = 200, PATIENCE = 30000, LONGEST_JOB = 2000, MAX_TABLES = 30 };

static int terminal;
static pid_t program;
static int has_pixels, pictures; /* whether we answer as a sixel terminal would, and how many have come */

static double milliseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1e3 + now.tv_nsec / 1e6;
}

static void start(const char *path, const char *data)
{
    program = forkpty(&terminal, NULL, NULL, &(struct winsize){.ws_row = 30, .ws_col = 100});
    if (program == 0) {
        /* A folder of its own, or it would offer to recover what the last start was killed in. */
        char state[4096];
        snprintf(state, sizeof state, "%s/%d", getenv("XDG_STATE_HOME"), getpid());
        setenv("XDG_STATE_HOME", state, 1);
        setenv("TERM", "xterm-256color", 1);
        setenv("LC_ALL", "C.UTF-8", 1);
        execl(path, path, data, (char *)NULL);
        _exit(127);
    }
}

static void stop(void)
{
    kill(program, SIGKILL);
    waitpid(program, NULL, 0);
    close(terminal);
}

/* Only what ends after `kept` is new. */
static void answer(const char *seen, size_t kept, size_t size)
{
    static const char *const replies[][2] = {{"\033[c", "\033[?62;4c"},
                                             {"\033[16t", "\033[6;19;9t"},
                                             {"\033]11;?", "\033]11;rgb:00/00/00\a"},
                                             {"\033[?1;1;0S", "\033[?1;0;256S"},
                                             {"\033Pq", ""}};
    for (const char *at = seen; (at = memchr(at, '\033', seen + size - at)); at++)
        for (size_t r = 0; r < sizeof replies / sizeof *replies; r++) {
            size_t length = strlen(replies[r][0]), end = at - seen + length;
            if (end > kept && end <= size && memcmp(at, replies[r][0], length) == 0)
                pictures += write(terminal, replies[r][1], strlen(replies[r][1])) == 0;
        }
}

/* Reads for at most `limit` milliseconds, or until `text` has been written. */
static int watch_for(const char *text, double limit)
{
    char seen[1 << 16];
    size_t kept = 0;
    for (double end = milliseconds() + limit; milliseconds() < end;) {
        if (poll(&(struct pollfd){terminal, POLLIN, 0}, 1, 1) <= 0)
            continue;
        ssize_t got = read(terminal, seen + kept, sizeof seen - kept);
        if (got <= 0)
            return 0;
        size_t size = kept + got;
        if (has_pixels)
            answer(seen, kept, size);
        if (text && memmem(seen, size, text, strlen(text)))
            return 1;
        kept = size < 64 ? size : 64;
        memmove(seen, seen + size - kept, kept);
    }
    return 0;
}

static void press(const char *keys, const char *awaited)
{
    if (write(terminal, keys, strlen(keys)) >= 0 && (!awaited || watch_for(awaited, PATIENCE)))
        return;
    fprintf(stderr, "The screen never showed \"%s\".\n", awaited);
    stop();
    exit(1);
}

static int compare(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void report(const char *what, double *times, size_t count, int target)
{
    qsort(times, count, sizeof *times, compare);
    printf("%-24s median %5.1f ms, 95%% within %5.1f, worst %5.1f (target %d; %zu tries)\n", what,
           times[count / 2], times[count * 95 / 100], times[count - 1], target, count);
}

static void time_first_screen(const char *path)
{
    double times[STARTS];
    for (int i = 0; i < STARTS; i++) {
        double began = milliseconds();
        start(path, NULL);
        press("", "help");
        times[i] = milliseconds() - began;
        stop();
    }
    report("first screen", times, STARTS, 100);
}

/* The help is asked for behind each key, since its title cannot be mistaken for anything else moving. */
static double time_key(char key)
{
    double began = milliseconds();
    press((char[]){key, '?', 0}, "that work here");
    double taken = milliseconds() - began;
    press("n", "help"); /* on a busy machine, the next key might come before the help has gone */
    return taken;
}

static void time_keys(const char *what, const char *keys)
{
    double times[PRESSES];
    for (int i = 0; i < PRESSES; i++) {
        watch_for(NULL, 20 + i % 23);
        times[i] = time_key(keys[i % strlen(keys)]);
    }
    report(what, times, PRESSES, 50);
}

static void time_chains(const char *path)
{
    start(path, "timss2011_math");
    press("", "help");
    press("\0337ogive.mcmc(d1, { structure = 'higher-order', classes = 2, draws = 100000 })\r\0334",
          "Worst first");
    time_keys(has_pixels ? "the same, with pixels" : "a key while chains run", "jv\tkzoz");
    press("q", "running?");
    stop();
}

static void time_table(const char *path, const char *million_people)
{
    start(path, million_people);
    press("", "help");
    press("\0337ogive.fit(d1)\r\0333", "[items]");
    press("]]]", "p10");
    time_keys("a key in a million rows", "lsGkgjhs");
    stop();
}

/* The keys start tests and races, and answer and undo. */
static void time_adaptive_test(const char *path, const char *bank)
{
    start(path, bank);
    press("", "q10");
    press("6", "Candidates");
    time_keys("a key in a large CAT", "nRvrwRvu");
    stop();
}

/* The chains keep autosave busy, and every tenth key saves as well. */
static void time_saving(const char *path, const char *workspace)
{
    start(path, workspace);
    press("", "Opened");
    press("\0337ogive.start('extend', run, { draws = 100000 })\r\0334", "Worst first");
    time_keys("a key during autosave", "jv\tkzoz");
    time_keys("a key during ^S", "\023jv\tkzozjk");
    stop();
}

/* Prints the seconds that some Lua takes while a pane watches, or - for a long job, which is given up; and
 * the slowest key meanwhile or in going through the tables. The Lua's end is the time of a file that it
 * writes. */
static void time_job(const char *path, const char *lua, const char *pane, const char *done)
{
    char line[4096];
    snprintf(line, sizeof line, "\0337%s; io.open('%s', 'w'):close()\r\033%s", lua, done, pane);
    unlink(done);
    start(path, NULL);
    press("", "help");
    struct timespec began;
    clock_gettime(CLOCK_REALTIME, &began);
    press(line, NULL);
    double worst = 0;
    struct stat ended;
    double limit = milliseconds() + LONGEST_JOB;
    for (int after = 0; after < 3 && milliseconds() < limit; after += stat(done, &ended) == 0) {
        watch_for(NULL, 30);
        double taken = time_key('j');
        worst = taken > worst ? taken : worst;
    }
    for (int table = 0; table < MAX_TABLES; table++) {
        double taken = time_key(']');
        worst = taken > worst ? taken : worst;
    }
    if (stat(done, &ended) == 0)
        printf("%.3f %.1f\n",
               (double)(ended.st_mtim.tv_sec - began.tv_sec) + (ended.st_mtim.tv_nsec - began.tv_nsec) / 1e9,
               worst);
    else
        printf("- %.1f\n", worst);
    stop();
}

/* Usage: workbench OGIVE MILLION-PEOPLE.csv, workbench OGIVE WORKSPACE.ogive, or workbench OGIVE LUA PANE
 * FILE */
int main(int argc, char **argv)
{
    if (argc == 5) {
        time_job(argv[1], argv[2], argv[3], argv[4]);
        return 0;
    }
    if (argc != 3)
        return 2;
    if (strstr(argv[2], ".ogive")) {
        time_saving(argv[1], argv[2]);
        return 0;
    }
    if (strstr(argv[2], "bank.csv")) {
        time_adaptive_test(argv[1], argv[2]);
        return 0;
    }
    time_first_screen(argv[1]);
    time_chains(argv[1]);
    has_pixels = 1;
    time_chains(argv[1]);
    printf("%d pictures came meanwhile\n", pictures);
    has_pixels = 0;
    time_table(argv[1], argv[2]);
    return 0;
}
