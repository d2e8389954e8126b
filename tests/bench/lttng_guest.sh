# The large LTTng kernel trace for the benchmarks. It runs in a guest, which bench.py starts.
# packages: lttng-tools kmod rt-tests
. /in/lib.sh

modules=/lib/modules/$(uname -r)
mkdir -p $modules/extra
cp /in/modules/lttng*.ko $modules/extra/
touch $modules/modules.order $modules/modules.builtin $modules/modules.builtin.modinfo
run depmod -a
run modprobe lttng-tracer
run lttng-sessiond --daemonize
run lttng create large -o /out/lttng-large
run lttng enable-channel -k --subbuf-size 1M --num-subbuf 32 all
run lttng enable-event -k -c all -a
load
run lttng start
while [ "$(du -sm lttng-large | cut -f1)" -lt 100 ]; do sleep 1; done
run lttng stop
unload
run lttng destroy
