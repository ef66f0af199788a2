#include "ops/request.h"

#include "base/outside.h"
#include "base/text.h"

#include <math.h>
#include <string.h>

/* There is one for each option of the operation, holding the default until the user gives a value. */
struct setting {
    const struct option *option;
    bool given;
    char **words;
    struct result *result;
};

static char **split_list(const char *text)
{
    GPtrArray *words = g_ptr_array_new();
    g_autoptr(GString) word = g_string_new("");
    for (int depth = 0;; text++) {
        if (*text == '\\' && text[1] && strchr(",\\()[]", text[1])) {
            g_string_append_c(word, *++text);
        } else if (*text && (*text != ',' || depth > 0)) {
            depth += (*text == '(' || *text == '[') - (*text == ')' || *text == ']');
            g_string_append_c(word, *text);
        } else {
            if (*g_strstrip(word->str))
                g_ptr_array_add(words, g_strdup(word->str));
            g_string_truncate(word, 0);
            if (!*text)
                break;
        }
    }
    g_ptr_array_add(words, NULL);
    return (char **)g_ptr_array_free(words, false);
}

static bool takes_list(const struct option *option)
{
    return option->kind == OPTION_LIST || option->several;
}

static char **words_of(const struct option *option, const char *text)
{
    return text && takes_list(option) ? split_list(text) : g_strdupv((char *[]){(char *)text, NULL});
}

static void assign(struct setting *setting, bool given, char **words, struct result *result)
{
    result_hold(result);
    g_strfreev(setting->words);
    result_release(setting->result);
    *setting = (struct setting){setting->option, given, words, result};
}

static struct setting *setting_at(const struct request *request, size_t index)
{
    return &g_array_index(request->settings, struct setting, index);
}

static struct setting *find(const struct request *request, const char *name)
{
    for (size_t i = 0; i < request->settings->len; i++)
        if (strcmp(setting_at(request, i)->option->name, name) == 0)
            return setting_at(request, i);
    g_error("%s has no option %s", request->operation->name, name);
}

static void clear_source(void *element)
{
    struct source *source = element;
    g_free(source->name);
    result_release(source->result);
}

GArray *sources_new(void)
{
    GArray *sources = g_array_new(false, false, sizeof(struct source));
    g_array_set_clear_func(sources, clear_source);
    return sources;
}

void sources_add(GArray *sources, const char *name, struct result *result)
{
    g_array_append_vals(sources, &(struct source){g_strdup(name), result_hold(result)}, 1);
}

struct request *request_new(const struct operation *operation)
{
    struct request *request = g_new0(struct request, 1);
    request->operation = operation;
    request->more_inputs = sources_new();
    request->settings = g_array_new(false, false, sizeof(struct setting));
    const struct option *option;
    for (size_t i = 0; (option = operation_option_at(operation, i)); i++)
        g_array_append_vals(request->settings,
                            &(struct setting){option, .words = words_of(option, option->fallback)}, 1);
    return request;
}

struct request *request_copy(const struct request *request)
{
    struct request *copy = request_new(request->operation);
    for (size_t i = 0; i < request_input_count(request); i++)
        request_add_input(copy, request_input_at(request, i).name, request_input_at(request, i).result);
    for (size_t i = 0; i < request->settings->len; i++) {
        const struct setting *setting = setting_at(request, i);
        assign(setting_at(copy, i), setting->given, g_strdupv(setting->words), setting->result);
    }
    return copy;
}

void request_free(struct request *request)
{
    if (!request)
        return;
    request_set_input(request, NULL, NULL);
    for (size_t i = 0; i < request->settings->len; i++)
        assign(setting_at(request, i), false, NULL, NULL);
    g_array_free(request->more_inputs, true);
    g_array_free(request->settings, true);
    g_free(request);
}

void request_set_input(struct request *request, const char *name, struct result *result)
{
    struct source old = request->input;
    request->input = (struct source){g_strdup(name), result_hold(result)};
    clear_source(&old);
}

void request_add_input(struct request *request, const char *name, struct result *result)
{
    if (request_input_count(request) == 0)
        request_set_input(request, name, result);
    else
        sources_add(request->more_inputs, name, result);
}

size_t request_input_count(const struct request *request)
{
    return (request->input.name || request->input.result) + request->more_inputs->len;
}

struct source request_input_at(const struct request *request, size_t index)
{
    return index ? g_array_index(request->more_inputs, struct source, index - 1) : request->input;
}

static int position(const char *const *choices, const char *word)
{
    for (int i = 0; word && choices[i]; i++)
        if (g_ascii_strcasecmp(choices[i], word) == 0)
            return i;
    return -1;
}

/* The word in its usual spelling, or NULL if the option does not take it. */
static const char *accept(const struct option *option, const char *word)
{
    static const char *const flags[] = {"false", "true", "no", "yes", NULL};
    double number;
    int at;
    switch (option->kind) {
    case OPTION_FLAG: return (at = position(flags, word)) < 0 ? NULL : flags[at % 2];
    case OPTION_CHOICE: return (at = position(option->choices, word)) < 0 ? NULL : option->choices[at];
    case OPTION_INTEGER:
    case OPTION_NUMBER:
        if (!text_to_number(word, &number) || number < option->least || number > option->most)
            return NULL;
        return option->kind == OPTION_NUMBER || number == floor(number) ? word : NULL;
    default: return word;
    }
}

bool request_set_words(struct request *request, const char *name, const char *const *words,
                       struct error *error)
{
    const struct option *option = operation_option(request->operation, name, error);
    if (!option)
        return false;
    if (option->kind == OPTION_LIST) {
        assign(find(request, option->name), true, g_strdupv((char **)words), NULL);
        return true;
    }
    if (option->joins && words[0] && words[1]) {
        g_autofree char *joined = g_strjoinv(",", (char **)words);
        return request_set(request, name, joined, error);
    }
    if (!words[0] && option->several)
        return fail_usage(error, "%s needs a value.", option->name);
    if (!words[0] || (words[1] && !option->several))
        return fail_usage(error, "%s takes one value, not a list.", option->name);
    g_autoptr(GStrvBuilder) accepted = g_strv_builder_new();
    for (; *words; words++) {
        const char *word = accept(option, *words);
        if (!word) {
            g_autoptr(GString) kind = g_string_new("");
            option_append_kind(kind, option);
            return fail_usage(error, "%s cannot be \"%s\" (it takes: %s).", option->name, *words, kind->str);
        }
        g_strv_builder_add(accepted, word);
    }
    assign(find(request, option->name), true, g_strv_builder_end(accepted), NULL);
    return true;
}

bool request_set(struct request *request, const char *name, const char *text, struct error *error)
{
    const struct option *option = operation_option(request->operation, name, error);
    if (!option)
        return false;
    g_auto(GStrv) words = words_of(option, text);
    return request_set_words(request, name, (const char *const *)words, error);
}

bool request_set_source(struct request *request, const char *name, const char *called, struct result *result,
                        struct error *error)
{
    const struct option *option = operation_option(request->operation, name, error);
    if (!option)
        return false;
    if (option->kind != OPTION_SOURCE)
        return fail_usage(error, "%s does not take a result.", option->name);
    assign(find(request, option->name), true, words_of(option, called), result);
    return true;
}

bool request_pass_on(struct request *to, const struct request *from, const char *name, struct error *error)
{
    const struct setting *setting = find(from, name);
    return !setting->given ||
           (setting->result ? request_set_source(to, name, setting->words[0], setting->result, error)
                            : request_set_words(to, name, request_words(from, name), error));
}

void request_unset(struct request *request, const char *name)
{
    struct setting *setting = find(request, name);
    assign(setting, false, words_of(setting->option, setting->option->fallback), NULL);
}

void request_name_results(struct request *request, char *(*namer)(struct source source, void *context),
                          void *context)
{
    for (size_t i = 0; i < request_input_count(request); i++) {
        struct source *input =
            i ? &g_array_index(request->more_inputs, struct source, i - 1) : &request->input;
        if (input->result) {
            g_autofree char *old = input->name;
            input->name = namer((struct source){old, input->result}, context);
        }
    }
    for (size_t i = 0; i < request->settings->len; i++) {
        struct setting *setting = setting_at(request, i);
        if (setting->result) {
            g_autofree char *name = namer((struct source){setting->words[0], setting->result}, context);
            assign(setting, true, words_of(setting->option, name), setting->result);
        }
    }
}

bool request_given(const struct request *request, const char *name)
{
    return find(request, name)->given;
}

bool request_has(const struct request *request, const char *name)
{
    return operation_has_option(request->operation, name) && request_given(request, name);
}

bool request_changes(const struct request *request, const char *name)
{
    const struct setting *setting = find(request, name);
    const struct option *option = setting->option;
    g_auto(GStrv) usual = words_of(option, option->fallback ?: option->kind == OPTION_FLAG ? "false" : NULL);
    return setting->given && (setting->result ||
                              !g_strv_equal((const char *const *)setting->words, (const char *const *)usual));
}

const struct option *request_first_given(const struct request *request, const struct option *group)
{
    for (; group->name; group++)
        if (request_given(request, group->name))
            return group;
    return NULL;
}

const char *const *request_words(const struct request *request, const char *name)
{
    return (const char *const *)find(request, name)->words;
}

const char *request_text(const struct request *request, const char *name)
{
    return request_words(request, name)[0];
}

double request_number(const struct request *request, const char *name)
{
    const char *text = request_text(request, name);
    return text ? g_ascii_strtod(text, NULL) : NAN;
}

bool request_flag(const struct request *request, const char *name)
{
    return g_strcmp0(request_text(request, name), "true") == 0;
}

struct source request_source(const struct request *request, const char *name)
{
    const struct setting *setting = find(request, name);
    return (struct source){setting->words[0], setting->result};
}

bool request_numbers(const struct request *request, const char *name, size_t most, double *numbers,
                     size_t *count, struct error *error)
{
    const char *const *words = request_words(request, name);
    for (*count = 0; words[*count]; ++*count)
        if (*count == most || !text_to_number(words[*count], &numbers[*count]))
            return fail_usage(error, "%s cannot take \"%s\". It takes up to %zu numbers.", name,
                              words[*count], most);
    return true;
}

int request_choice(const struct request *request, const char *name)
{
    return position(find(request, name)->option->choices, request_text(request, name));
}

void request_append_word(GString *out, const char *word)
{
    /* Escape only a word that would not come back whole from the middle of a list. */
    g_autofree char *followed = g_strconcat(word, ",x", NULL);
    g_auto(GStrv) parts = split_list(followed);
    bool plain = strcmp(parts[0], word) == 0;
    for (const char *c = word; *c; c++) {
        if (!plain && strchr(",\\()[]", *c))
            g_string_append_c(out, '\\');
        g_string_append_c(out, *c);
    }
}

void request_append_value(GString *out, const struct request *request, const char *name)
{
    const struct setting *setting = find(request, name);
    for (char **word = setting->words; *word; word++) {
        if (word != setting->words)
            g_string_append_c(out, ',');
        if (setting->option->kind == OPTION_LIST)
            request_append_word(out, *word);
        else
            g_string_append(out, *word);
    }
}

uint64_t request_seed(const struct request *request)
{
    return request_given(request, "seed") ? (uint64_t)request_number(request, "seed") : outside_seed();
}
