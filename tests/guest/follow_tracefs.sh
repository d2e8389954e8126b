# Runs as root in a throw-away guest, and leaves in /out what check_tracefs.py judges. Never run it anywhere else.
# packages: tmux ncurses-base libc-bin util-linux
[ -e /in/lib.sh ] || { echo "this script is only for a guest of record-in-guest" >&2; exit 2; }
. /in/lib.sh
cp /in/trnav-static /usr/bin/trnav
export TMPDIR=/tmp LC_ALL=C.UTF-8
EVENTS="sched:sched_switch sched:sched_waking sched:sched_process_exec irq:* timer:hrtimer_start signal:signal_generate"

await() {
	for _ in $(seq 300); do eval "$1" && return; sleep 0.2; done
	echo "never true: $1" | tee -a /out/timeouts
}

settings() {
	(cd $T && grep -r '' tracing_on current_tracer set_event set_event_pid trace_clock trace_options buffer_percent \
		buffer_size_kb saved_cmdlines_size tracing_cpumask)
}

# Follows a source as NAME, from when a marker has come through until `finish`.
follow() {
	name=$1 folder=$2
	shift 2
	sh -c "exec trnav report --follow --format jsonl $*" >$name.jsonl 2>$name.err &
	follower=$!
	await "echo begin >$folder/trace_marker; grep -q begin $name.jsonl"
}

finish() {
	kill -TERM $follower
	wait $follower
	echo $? >$name.status
}

instance() {
	I=$T/instances/$1
	mkdir $I
}

echo "Refusals"
echo kept >$T/trace_marker
trnav report $T 2>refused-folder.err
trnav report $T/trace_pipe 2>refused-pipe.err
trnav report --follow $T/per_cpu/cpu0/trace_pipe_raw 2>refused-raw.err
setpriv --reuid 65534 --regid 65534 --clear-groups trnav report --follow $T 2>refused-user.err
trnav report $T/trace >kept.txt

echo "A CPU that comes online, probes that are made later, and a quiet marker"
instance probes
follow probes $I /sys/kernel/debug/tracing/instances/probes
echo 1 >/sys/devices/system/cpu/cpu3/online
taskset -c 3 sh -c "echo from the new CPU >$I/trace_marker"
for probe in 'first do_sys_openat2 one=\1' 'second do_sys_openat2 two=\2:u8 three=\3'; do
	printf 'p:%s\n' "$probe" >>$T/kprobe_events
	event=$I/events/kprobes/${probe%% *}
	cat $event/id >>probe-ids
	echo 1 >$event/enable
	await "grep -q kprobes:${probe%% *} probes.jsonl"
	echo 0 >$event/enable
	sleep 0.5
	echo "-:${probe%% *}" >>$T/kprobe_events
done
finish
rmdir $I

echo "trace_pipe"
follow pipe $T $T/trace_pipe
finish
follow input $T "- <$T/trace_pipe"
finish

echo "Losses"
instance small
[ ! -e $I/buffer_subbuf_size_kb ] || echo 16 >$I/buffer_subbuf_size_kb
echo 32 >$I/buffer_size_kb
follow losses $I $I
echo 'raw_syscalls:*' >$I/set_event
kill -STOP $follower
taskset -c 1 dd if=/dev/zero of=/dev/null bs=1 count=5000 status=none
echo 0 >$I/tracing_on
kill -CONT $follower
finish
cat $I/per_cpu/cpu*/stats >losses.stats
rmdir $I

echo "The browser, beside trace-cmd"
on_screen() { await "tmux capture-pane -p | grep -q '$1'"; }
workload w-compared <<'END'
edge() { for cpu in 0 1 2 3; do taskset -c $cpu sh -c 'kill -URG $$'; done; }
edge; w-mix; edge
END
echo 8192 >$T/buffer_size_kb
echo >$T/trace
set -f
echo $EVENTS >$T/set_event
settings >settings-before
tmux new -d -x 120 -y 30 "trnav --follow $T; echo \$? >/out/browser.status"
on_screen following
trace-cmd record -o theirs.dat -B second -b 8192 $(printf -- '-e %s ' $EVENTS) w-compared >record.log 2>&1
set +f
sleep 1
tmux send-keys ':export dat /out/following.dat' Enter
await '[ -e following.dat ]'
sleep 1
tmux send-keys C-k
await '! tmux capture-pane -p | grep -q "following:\|reading [0-9]*%"'
tmux send-keys ':export dat /out/stopped.dat' Enter
await '[ -e stopped.dat ]'
tmux capture-pane -p >screen.txt
tmux send-keys Q
await '[ -e browser.status ]'
settings >settings-after
for name in theirs following stopped; do
	trace-cmd report -N -i $name.dat >$name.txt 2>$name.err
done
