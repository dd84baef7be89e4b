/*
 * secret_reader.c
 *		The text of a server's credentialsFile, or the output of its credentialsCommand.
 *
 * OpenPipeStream would not do for the command: it cannot be stopped, and its complaints, which may
 * quote a secret, would go to the server's log.
 */
#include "postgres.h"

#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/stringinfo.h"
#include "miscadmin.h"
#include "storage/fd.h"
#include "storage/ipc.h"
#include "storage/latch.h"
#include "utils/wait_event.h"

#include "store/http/network.h"
#include "store/http/secret_reader.h"
#include "store/http/timeout.h"

#define MAX_SECRET_KB 256

/* A backend gets no signal when its child ends. */
#define EXIT_POLL_MS 5

typedef struct Child
{
	pid_t pid; /* also its process group; 0 before it starts and once it has been waited for */
	int output;
} Child;

/* Takes what is there now.  Returns 0 at the end, else an errno: EAGAIN if more may come. */
static int
read_available(int descriptor, StringInfo text)
{
	for (;;)
	{
		char piece[4096];
		ssize_t length = read(descriptor, piece, sizeof(piece));

		if (length <= 0)
			return length == 0 ? 0 : errno;
		if (text->len + length > (ssize_t) MAX_SECRET_KB * 1024)
			return EFBIG;
		appendBinaryStringInfo(text, piece, (int) length);
	}
}

char *
secret_from_file(const char *path)
{
	int descriptor = OpenTransientFile(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	int problem = errno;
	StringInfoData text;

	initStringInfo(&text);
	if (descriptor >= 0)
	{
		problem = read_available(descriptor, &text);
		CloseTransientFile(descriptor);
	}
	errno = problem;
	if (problem != 0)
		ereport(ERROR, errcode(ERRCODE_INVALID_AUTHORIZATION_SPECIFICATION),
				errmsg("could not read the server's credentialsFile \"%s\": %m", path));
	return text.data;
}

static void
report_command(const char *detail)
{
	ereport(
		ERROR, errcode(ERRCODE_INVALID_AUTHORIZATION_SPECIFICATION),
		errmsg("the server's credentialsCommand failed"), errdetail("%s", detail),
		errhint(
			"Its output is never shown. Run it as the database server's system user to see it."));
}

/* Returns 0 or an errno. */
static int
spawn(const char *command, int output, pid_t *pid)
{
	char *arguments[] = {"sh", "-c", unconstify(char *, command), NULL};
	posix_spawn_file_actions_t actions;
	posix_spawnattr_t attributes;
	sigset_t signals;
	int problem;

	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
	posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, DEVNULL, O_RDONLY, 0);
	posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, DEVNULL, O_WRONLY, 0);

	/* A group of its own lets it be stopped with all that it has started. */
	posix_spawnattr_init(&attributes);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF |
											  POSIX_SPAWN_SETSIGMASK);
	sigfillset(&signals);
	posix_spawnattr_setsigdefault(&attributes, &signals);
	sigemptyset(&signals);
	posix_spawnattr_setsigmask(&attributes, &signals);

	problem = posix_spawn(pid, "/bin/sh", &actions, &attributes, arguments, environ);
	posix_spawnattr_destroy(&attributes);
	posix_spawn_file_actions_destroy(&actions);
	return problem;
}

static void
start(Child *child, const char *command)
{
	int ends[2];
	int problem = pipe2(ends, O_CLOEXEC) == 0 ? 0 : errno;

	if (problem == 0)
	{
		child->output = ends[0];
		problem =
			fcntl(ends[0], F_SETFL, O_NONBLOCK) == 0 ? spawn(command, ends[1], &child->pid) : errno;
		close(ends[1]);
	}
	if (problem != 0)
		report_command(psprintf("It could not be started: %s.", strerror(problem)));
}

/* Its exit counts, not the end of its output, which a daemon that it starts may hold open. */
static int
await_exit(Child *child, StringInfo text)
{
	int64 deadline = network_clock() + remote_timeout_ms;

	for (;;)
	{
		int status = 0;
		int reading;

		if (waitpid(child->pid, &status, WNOHANG) != 0)
			child->pid = 0;
		reading = read_available(child->output, text);
		if (reading == EFBIG)
			report_command("It wrote more than " CppAsString2(MAX_SECRET_KB) " kB.");
		if (child->pid == 0)
			return status;
		if (network_clock() >= deadline)
			report_command(psprintf("It took longer than csv_spark_fdw.remote_timeout (%d ms).",
									remote_timeout_ms));
		(void) WaitLatch(MyLatch, WL_LATCH_SET | WL_TIMEOUT | WL_EXIT_ON_PM_DEATH, EXIT_POLL_MS,
						 PG_WAIT_EXTENSION);
		ResetLatch(MyLatch);
		CHECK_FOR_INTERRUPTS();
	}
}

static void
stop(int code, Datum arg)
{
	const Child *child = (const Child *) DatumGetPointer(arg);

	if (child->pid > 0)
	{
		kill(-child->pid, SIGKILL);
		while (waitpid(child->pid, NULL, 0) < 0 && errno == EINTR)
			continue;
	}
	if (child->output >= 0)
		close(child->output);
}

char *
secret_from_command(const char *command)
{
	Child *child = palloc(sizeof(Child));
	StringInfoData text;

	*child = (Child){.output = -1};
	initStringInfo(&text);
	PG_ENSURE_ERROR_CLEANUP(stop, PointerGetDatum(child));
	{
		int status;

		start(child, command);
		status = await_exit(child, &text);
		if (status != 0)
			report_command(psprintf("It ended badly: %s.", wait_result_to_str(status)));
	}
	PG_END_ENSURE_ERROR_CLEANUP(stop, PointerGetDatum(child));
	stop(0, PointerGetDatum(child));
	return text.data;
}
