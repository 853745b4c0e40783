/* Runs that are killed at random moments, and then resumed. They go through the library, which starts at
 * once. */
#include "support.h"

#include <phorus/jobs.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { TASKS = 8, CORES = 2, KILLS = 50, TEXT = 512 };

typedef enum { MASTER, KEEPER, TASK, MASTER_AND_KEEPERS, VICTIMS } Victim;

static const char *const parents[TASKS] = {"", "", "a", "ab", "b", "cd", "de", "fg"};

static char name_of(int task)
{
    return (char)('a' + task);
}

/* Each task notes its start, and appends to its output in pieces from a second process. So an orphan or a
 * half-written file would show. */
static ph_workflow *make_workflow(const char *folder)
{
    ph_workflow *workflow = ph_workflow_new(folder);
    for (int i = 0; i < TASKS; i++) {
        char id[2] = {name_of(i)};
        char files[2][2] = {{parents[i][0]}};
        if (parents[i][0])
            files[1][0] = parents[i][1];
        char line[TEXT];
        snprintf(line, sizeof line,
                 "printf %s >>journal; (printf '%s(' >>%s; cat /dev/null %s %s >>%s; sleep 0.003; printf ')' "
                 ">>%s) & wait $!",
                 id, id, id, files[0], files[1], id, id);
        const char *inputs[] = {*files[0] ? files[0] : NULL, *files[1] ? files[1] : NULL, NULL};
        ph_workflow_add(workflow, &(ph_task){.size = sizeof(ph_task),
                                             .id = id,
                                             .shell = line,
                                             .inputs = inputs,
                                             .outputs = (const char *[]){id, NULL}});
    }
    return workflow;
}

static int run(ph_workflow *workflow)
{
    return ph_run_workflow(
        workflow, &(ph_run_options){.size = sizeof(ph_run_options), .no_history = true, .cores = CORES});
}

static void read_text(const char *folder, const char *name, char text[TEXT])
{
    snprintf(text, TEXT, "%s/%s", folder, name);
    FILE *file = fopen(text, "r");
    text[file ? fread(text, 1, TEXT - 1, file) : 0] = '\0';
    if (file)
        fclose(file);
}

/* Returns how many there are. */
static int children_of(pid_t parent, pid_t children[CORES])
{
    char folder[64];
    char text[TEXT];
    snprintf(folder, sizeof folder, "/proc/%d/task/%d", parent, parent);
    read_text(folder, "children", text);
    int count = 0;
    for (char *at = text; count < CORES && (children[count] = (pid_t)strtol(at, &at, 10)) > 0;)
        count++;
    return count;
}

/* The master dies instead of a victim that does not exist at this moment. */
static void strike(pid_t master, Victim victim, uint64_t *random)
{
    pid_t keepers[CORES];
    pid_t tasks[CORES];
    int count = children_of(master, keepers);
    pid_t keeper = count ? keepers[(int)(random_next(random) * count)] : 0;
    if (victim == KEEPER && keeper) {
        kill(keeper, SIGKILL);
    } else if (victim == TASK && keeper && children_of(keeper, tasks)) {
        kill(tasks[0], SIGKILL);
    } else {
        kill(master, SIGKILL);
        for (int i = 0; victim == MASTER_AND_KEEPERS && i < count; i++)
            kill(keepers[i], SIGKILL);
    }
}

/* Some time after a random number of tasks has started. Returns whether that cut the run short. */
static bool run_and_kill(ph_workflow *workflow, const char *folder, Victim victim, uint64_t *random)
{
    pid_t master = fork();
    if (master == 0) {
        /* LeakSanitizer checks from a child process, and waits for ever if that is taken for a task. */
        setenv("LSAN_OPTIONS", "detect_leaks=0", 1);
        _exit(run(workflow));
    }
    ck_assert_int_gt(master, 0);
    size_t starts = (size_t)(random_next(random) * (TASKS + 1));
    char journal[TEXT] = "";
    for (int waited = 0; strlen(journal) < starts && waited < 100000; waited++) {
        usleep(300);
        read_text(folder, "journal", journal);
    }
    usleep((useconds_t)(random_next(random) * 8000));
    strike(master, victim, random);
    int status = 0;
    waitpid(master, &status, 0);
    return status != 0;
}

/* By the record, and by the journal alone: a task must have finished if its child has started. */
static void find_finished(const char *folder, const char *journal, bool finished[TASKS])
{
    ph_record *record = ph_record_load(folder);
    ph_error(); /* the kill may have come before there was one */
    for (int i = 0; i < TASKS; i++) {
        const ph_recorded_task *task = ph_record_task(record, (size_t)i);
        finished[i] = task && task->status == PH_TASK_DONE;
        for (int child = 0; child < TASKS; child++)
            finished[i] |= strchr(parents[child], name_of(i)) && strchr(journal, name_of(child));
    }
    ph_record_free(record);
}

static void check_outputs(const char *folder)
{
    char expected[TASKS][TEXT];
    for (int i = 0; i < TASKS; i++) {
        char text[TEXT];
        const char *from = parents[i];
        ck_assert_int_lt(snprintf(text, TEXT, "%c(%s%s)", name_of(i), from[0] ? expected[from[0] - 'a'] : "",
                                  from[0] && from[1] ? expected[from[1] - 'a'] : ""),
                         TEXT);
        memcpy(expected[i], text, TEXT);
        read_text(folder, (char[2]){name_of(i)}, text);
        ck_assert_str_eq(text, expected[i]);
    }
}

START_TEST(every_killed_run_resumes_to_the_same_outputs)
{
    int cut_short = 0;
    for (int seed = 0; cut_short < KILLS; seed++) {
        ck_assert_msg(seed < 2 * KILLS, "only %d kills came in time", cut_short);
        char before[TEXT];
        char after[TEXT];
        char folder[32];
        snprintf(folder, sizeof folder, "seed-%d", seed);
        ck_assert_int_eq(mkdir(folder, 0777), 0);
        ph_workflow *workflow = make_workflow(folder);
        uint64_t random = 0x9e3779b97f4a7c15U * (uint64_t)(seed + 1);
        cut_short += run_and_kill(workflow, folder, (Victim)(seed % VICTIMS), &random);

        bool finished[TASKS];
        read_text(folder, "journal", before);
        find_finished(folder, before, finished);
        ck_assert_msg(run(workflow) == 0, "seed %d: %s", seed, ph_error());
        check_outputs(folder);
        read_text(folder, "journal", after);
        for (int i = 0; i < TASKS; i++)
            ck_assert_msg(!finished[i] || strchr(after, name_of(i)) == strrchr(after, name_of(i)),
                          "seed %d: %c was repeated in %s", seed, name_of(i), after);
        ck_assert_uint_le(strlen(after), TASKS + CORES);
        ph_workflow_free(workflow);
    }
}
END_TEST

static int stop_after_one(const ph_run_progress *progress, void *latest)
{
    *(ph_run_progress *)latest = *progress;
    return progress->done > 0;
}

START_TEST(a_callback_can_stop_a_run)
{
    ph_workflow *workflow = ph_workflow_new(scratch_path(""));
    ph_workflow_add(workflow, &(ph_task){.size = sizeof(ph_task), .id = "quick", .shell = "true"});
    ph_workflow_add(workflow, &(ph_task){.size = sizeof(ph_task), .id = "endless", .shell = "sleep 600"});
    ph_run_progress latest = {0};
    ph_run_options options = {.size = sizeof options,
                              .history = scratch_path("history"),
                              .cores = 2,
                              .progress = stop_after_one,
                              .context = &latest};
    ck_assert_int_ne(ph_run_workflow(workflow, &options), 0);
    assert_error(ph_error(), "stopped with 1 of 2 tasks done");
    ck_assert(latest.last && latest.done == 1 && latest.running == 0 && latest.failed == 0);

    ph_estimator *learnt = ph_history_load(options.history);
    ck_assert(strncmp(ph_estimator_model(learnt, 0)->type, "quick#", 6) == 0);
    ck_assert_ptr_null(ph_estimator_model(learnt, 1));
    ph_estimator_free(learnt);
    ph_workflow_free(workflow);
}
END_TEST

static void add_tests(TCase *tests)
{
    tcase_add_test(tests, every_killed_run_resumes_to_the_same_outputs);
    tcase_add_test(tests, a_callback_can_stop_a_run);
}

int main(void)
{
    if (access("/proc/thread-self/children", R_OK) != 0) {
        puts("This kernel does not list a process's children.");
        return EXIT_SKIPPED;
    }
    return run_tests("kills", add_tests);
}
