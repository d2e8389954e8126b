#include "tui/term/terminal.h"

#include <curses.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/io/file.h"
#include "base/text/escape.h"
#include "tui/term/flow_control.h"
#include "tui/term/style.h"
#include "tui/term/terminfo.h"

enum { ESCAPE = 27, ESCAPE_DELAY_MS = 25, KEY_STATUS_ANSWER = KEY_MAX - 1, BEYOND_LAST_ROW = 998 };

static const int ending_signals[] = { SIGHUP, SIGTERM, SIGQUIT };
static const int fault_signals[] = { SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT };

static struct {
	SCREEN *screen;
	FILE *keyboard;
	struct termios modes;
	struct text reset_sequence; /* undoes every mode that is turned on */
	sigset_t usual_mask;
	struct sigaction earlier_faults[COUNT_OF(fault_signals)];
	struct flow_control flow_control;
	bool takes_requests;
	atomic_bool is_open, is_halted;
	volatile sig_atomic_t ending_signal, was_interrupted, was_resized, is_to_suspend;
} terminal;

/* Reads the answer that is still due, which would otherwise be typed at the shell. It is safe in a signal handler. */
static void collect_status_answer(void)
{
	struct pollfd keyboard = { .fd = fileno(terminal.keyboard), .events = POLLIN };
	char byte;

	for (const char *rest = STATUS_ANSWER; *rest;
	     rest = byte == *rest ? rest + 1 : &STATUS_ANSWER[byte == ESCAPE]) {
		int left = (int)(flow_control_wait_left(&terminal.flow_control, clock_now()) / MILLISECOND);

		if (!left || poll(&keyboard, 1, left) <= 0 || read(keyboard.fd, &byte, 1) != 1)
			return;
	}
}

static void on_halt(int number)
{
	(void)number;
	terminal.is_halted = true;
	for (;;)
		pause();
}

/* While another thread ends the program, the main thread must not draw a frame over the shell's screen. */
static void halt_main_thread(void)
{
	if (gettid() == getpid())
		return;
	signal(SIGUSR1, on_halt);
	tgkill(getpid(), getpid(), SIGUSR1);
	while (!terminal.is_halted)
		sched_yield();
}

void terminal_restore(void)
{
	if (!atomic_exchange(&terminal.is_open, false))
		return;
	halt_main_thread();
	collect_status_answer();
	file_write(STDOUT_FILENO, text_slice(&terminal.reset_sequence));
	tcsetattr(STDOUT_FILENO, TCSANOW, &terminal.modes);
}

static void on_fault(int number)
{
	terminal_restore();
	for (size_t i = 0; i < COUNT_OF(fault_signals); i++)
		sigaction(fault_signals[i], &terminal.earlier_faults[i], NULL);
	raise(number);
}

static void on_request(int number)
{
	if (number == SIGINT)
		terminal.was_interrupted = true;
	else if (number == SIGWINCH)
		terminal.was_resized = true;
	else if (number == SIGTSTP)
		terminal.is_to_suspend = true;
	else
		terminal.ending_signal = number;
}

static void take_signals(void)
{
	struct sigaction request = { .sa_handler = on_request }, fault = { .sa_handler = on_fault };
	sigset_t held;

	sigemptyset(&held);
	sigaddset(&held, SIGINT);
	sigaddset(&held, SIGWINCH);
	sigaddset(&held, SIGTSTP);
	sigaction(SIGINT, &request, NULL);
	sigaction(SIGWINCH, &request, NULL);
	sigaction(SIGTSTP, &request, NULL);
	for (size_t i = 0; i < COUNT_OF(ending_signals); i++) {
		sigaddset(&held, ending_signals[i]);
		sigaction(ending_signals[i], &request, NULL);
	}
	for (size_t i = 0; i < COUNT_OF(fault_signals); i++)
		sigaction(fault_signals[i], &fault, &terminal.earlier_faults[i]);
	pthread_sigmask(SIG_BLOCK, &held, &terminal.usual_mask);
}

/* Cuts a terminfo string at "$<", which begins a delay that only curses can read. */
static struct slice without_delay(const char *sequence)
{
	return sequence ? (struct slice){ sequence, strcspn(sequence, "$") } : slice_of("");
}

static void prepare_reset_sequence(void)
{
	static const char *const capabilities[] = { "sgr0", "el", "cnorm", "rmkx", "rmcup" };

	if (has_mouse())
		text_string(&terminal.reset_sequence, "\033[?1006;1000l");
	/* The cursor goes to the last row, where a message can follow. */
	text_add(&terminal.reset_sequence, without_delay(tiparm(tigetstr("cup"), BEYOND_LAST_ROW, 0)));
	for (size_t i = 0; i < COUNT_OF(capabilities); i++)
		text_add(&terminal.reset_sequence, without_delay(tigetstr(capabilities[i])));
}

/* Terminals send these whatever their terminfo entry says. */
static void define_common_keys(void)
{
	static const struct {
		const char *sequence;
		int code;
	} keys[] = {
		{ "\033[A", KEY_UP },	{ "\033[B", KEY_DOWN },	  { "\033[C", KEY_RIGHT },
		{ "\033[D", KEY_LEFT }, { "\033[H", KEY_HOME },	  { "\033[1~", KEY_HOME },
		{ "\033OH", KEY_HOME }, { "\033[F", KEY_END },	  { "\033[4~", KEY_END },
		{ "\033OF", KEY_END },	{ "\033[5~", KEY_PPAGE }, { "\033[6~", KEY_NPAGE },
		{ "\033[3~", KEY_DC },	{ "\033[Z", KEY_BTAB },	  { STATUS_ANSWER, KEY_STATUS_ANSWER },
	};

	for (size_t i = 0; i < COUNT_OF(keys); i++)
		if (!key_defined(keys[i].sequence))
			define_key(keys[i].sequence, keys[i].code);
}

/* Where there is no other screen to go back to, the shell's prompt comes on the last row. */
static void leave_screen(void)
{
	endwin();
	file_write(STDOUT_FILENO, without_delay(tigetstr("el")));
}

static void release(void)
{
	leave_screen();
	delscreen(terminal.screen);
	if (terminal.keyboard != stdin)
		fclose(terminal.keyboard);
	terminal.is_open = false;
	text_free(&terminal.reset_sequence);
	pthread_sigmask(SIG_SETMASK, &terminal.usual_mask, NULL);
}

bool terminal_open(struct error *err)
{
	const char *name = getenv("TERM") ?: "";

	/* Standard input may be the recording. */
	terminal.keyboard = isatty(STDIN_FILENO) ? stdin : fopen("/dev/tty", "re");
	if (!terminal.keyboard || tcgetattr(STDOUT_FILENO, &terminal.modes) < 0)
		return error_set(err, NO_OFFSET, "there is no terminal to read keys from; use `trnav report`");
	style_take_locale();
	take_signals();
	terminal.screen = newterm(name, stdout, terminal.keyboard)
				  ?: newterm(terminfo_substitute(name), stdout, terminal.keyboard);
	if (!terminal.screen)
		memory_exhausted();
	if (!tigetstr("cup")) {
		error_set(err, NO_OFFSET,
			  "the terminal type \"%s\" cannot move its cursor; try TERM=xterm, or use `trnav report`",
			  name);
		release();
		return false;
	}
	/* Until it has been left once, ncurses makes a write of every move of the cursor, and frames arrive torn. */
	endwin();
	doupdate();
	cbreak();
	noecho();
	nonl();
	noqiflush();
	nodelay(stdscr, true);
	keypad(stdscr, true);
	idlok(stdscr, true);
	typeahead(-1);
	set_escdelay(ESCAPE_DELAY_MS);
	define_common_keys();
	mouseinterval(0);
	mousemask(BUTTON1_PRESSED | BUTTON4_PRESSED | BUTTON5_PRESSED, NULL);
	prepare_reset_sequence();
	terminal.is_open = true;
	terminal.takes_requests = strncmp(tigetstr("cup"), "\033[", 2) == 0;
	/* This empty frame measures the link's round trip. */
	terminal_end_frame();
	return true;
}

bool terminal_has_few_glyphs(void)
{
	return strcmp(termname(), "linux") == 0 || strncmp(termname(), "vt", 2) == 0;
}

static void request_status(void)
{
	file_write(STDOUT_FILENO, slice_of(STATUS_REQUEST));
}

void terminal_end_frame(void)
{
	if (terminal.takes_requests && flow_control_note_frame(&terminal.flow_control, clock_now()))
		request_status();
}

bool terminal_is_behind(void)
{
	return flow_control_is_behind(&terminal.flow_control, clock_now());
}

void terminal_close(void)
{
	collect_status_answer();
	release();
	if (terminal.ending_signal) {
		signal(terminal.ending_signal, SIG_DFL);
		raise(terminal.ending_signal);
	}
}

static const char *special_name(int code)
{
	static const struct {
		int code;
		const char *name;
	} names[] = {
		{ KEY_UP, "Up" },
		{ KEY_DOWN, "Down" },
		{ KEY_LEFT, "Left" },
		{ KEY_RIGHT, "Right" },
		{ KEY_HOME, "Home" },
		{ KEY_END, "End" },
		{ KEY_PPAGE, "PgUp" },
		{ KEY_NPAGE, "PgDn" },
		{ KEY_DC, "Del" },
		{ KEY_BTAB, "S-Tab" },
		{ '\t', "Tab" },
		{ KEY_ENTER, "Enter" },
		{ '\r', "Enter" },
		{ '\n', "Enter" },
		{ ESCAPE, "Esc" },
		{ ' ', "Space" },
		{ '\b', "Backspace" },
		{ 0x7f, "Backspace" },
		{ KEY_BACKSPACE, "Backspace" },
	};

	for (size_t i = 0; i < COUNT_OF(names); i++)
		if (names[i].code == code)
			return names[i].name;
	return NULL;
}

/*
 * Reads what follows an Esc, so that the tail of a sequence that curses does not know is not taken for keys. One such
 * sequence is the SGR report of the mouse wheel, from a terminal that an earlier program has left in that mode.
 */
static bool read_after_escape(struct input *input)
{
	SCOPED(text) tail = { 0 };
	int code = getch();
	uint64_t x, y;

	if (code == 'b' || code == 'f' || code == 0x7f || code == KEY_BACKSPACE) {
		snprintf(input->name, sizeof(input->name), "M-%s", special_name(code) ?: unctrl((chtype)code));
		return true;
	}
	if (code != '[' && code != 'O') {
		if (code != ERR)
			ungetch(code);
		return true;
	}
	while ((code = getch()) >= ' ' && code < '@')
		text_char(&tail, (char)code);
	struct slice rest = text_slice(&tail);
	bool is_up = slice_eat(&rest, "<64;");

	if (!(is_up || slice_eat(&rest, "<65;")) || !slice_eat_number(&rest, 10, &x) || !slice_eat(&rest, ";") ||
	    !slice_eat_number(&rest, 10, &y))
		return false;
	*input = (struct input){ .kind = is_up ? INPUT_WHEEL_UP : INPUT_WHEEL_DOWN,
				 .y = (uint16_t)y - 1,
				 .x = (uint16_t)x - 1 };
	return true;
}

static enum input_kind mouse_input(mmask_t buttons)
{
	if (buttons & BUTTON4_PRESSED)
		return INPUT_WHEEL_UP;
	return buttons & BUTTON5_PRESSED ? INPUT_WHEEL_DOWN : INPUT_CLICK;
}

static bool read_mouse(struct input *input)
{
	MEVENT event;

	if (getmouse(&event) != OK)
		return false;
	*input = (struct input){ .kind = mouse_input(event.bstate), .y = event.y, .x = event.x };
	return event.bstate & (BUTTON1_PRESSED | BUTTON4_PRESSED | BUTTON5_PRESSED);
}

static bool read_key(int code, struct input *input)
{
	const char *special = special_name(code);

	*input = (struct input){ .kind = code == KEY_RESIZE ? INPUT_RESIZE : INPUT_KEY };
	if (code >= ' ' && code <= UINT8_MAX && code != 0x7f)
		input->byte = input->name[0] = (char)code;
	if (code >= KEY_F(1) && code <= KEY_F(12))
		snprintf(input->name, sizeof(input->name), "F%d", code - KEY_F0);
	if (special || code < ' ')
		snprintf(input->name, sizeof(input->name), "%s", special ? special : unctrl((chtype)code));
	return code == ESCAPE ? read_after_escape(input) : code == KEY_RESIZE || input->name[0];
}

/* A size that came and went has spoilt the screen too, which curses' own handler of SIGWINCH would not notice. */
static void take_new_size(void)
{
	struct winsize size;

	if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_row && size.ws_col)
		resize_term(size.ws_row, size.ws_col);
	clearok(curscr, true);
}

bool terminal_read(struct input *input)
{
	if (terminal.was_resized) {
		terminal.was_resized = false;
		take_new_size();
		*input = (struct input){ .kind = INPUT_RESIZE };
		return true;
	}
	if (terminal.was_interrupted) {
		terminal.was_interrupted = false;
		*input = (struct input){ .kind = INPUT_KEY, .name = "^C" };
		return true;
	}
	for (int code; (code = getch()) != ERR;) {
		if (code == KEY_STATUS_ANSWER && flow_control_note_answer(&terminal.flow_control, clock_now()))
			request_status();
		if (code == KEY_MOUSE ? read_mouse(input) : read_key(code, input))
			return true;
	}
	return false;
}

/* This replaces curses' own handler of Ctrl-Z, which would leave the terminal's status answer for the shell to read. */
static void suspend(void)
{
	struct sigaction request;
	sigset_t held;

	terminal.is_to_suspend = false;
	collect_status_answer();
	terminal.flow_control.is_awaiting = false;
	leave_screen();
	sigaction(SIGTSTP, &(struct sigaction){ .sa_handler = SIG_DFL }, &request);
	pthread_sigmask(SIG_SETMASK, &terminal.usual_mask, &held);
	raise(SIGTSTP);
	pthread_sigmask(SIG_SETMASK, &held, NULL);
	sigaction(SIGTSTP, &request, NULL);
	doupdate();
	terminal_end_frame();
}

bool terminal_wait(int milliseconds, int other_fd)
{
	struct pollfd both[] = { { .fd = fileno(terminal.keyboard), .events = POLLIN },
				 { .fd = other_fd, .events = POLLIN } };
	struct timespec limit = { .tv_sec = milliseconds / 1000, .tv_nsec = milliseconds % 1000 * MILLISECOND };

	ppoll(both, COUNT_OF(both), milliseconds < 0 ? NULL : &limit, &terminal.usual_mask);
	if (terminal.is_to_suspend)
		suspend();
	return !terminal.ending_signal && !(both[0].revents & (POLLHUP | POLLERR | POLLNVAL));
}

void terminal_copy(struct slice text)
{
	SCOPED(text) sequence = { 0 };

	text_string(&sequence, "\033]52;c;");
	escape_as_base64(&sequence, text);
	text_char(&sequence, '\a');
	file_write(STDOUT_FILENO, text_slice(&sequence));
}
