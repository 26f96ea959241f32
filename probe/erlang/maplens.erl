%% Reports an Erlang game server's events through `maplens record`. See docs/record.md.
-module(maplens).

-export([open/3, report/3, timed/4, close/1]).
-export_type([fields/0]).

%% The keys of an event log: map, player, value, phase, activity and so on.
-type fields() :: #{atom() => binary() | integer()}.

%% Starts the recorder. Any process may report to the port, which closes if its opener dies.
-spec open(Program :: string(), Spool :: string(), Server :: string()) -> port().
open(Program, Spool, Server) ->
    Arguments = ["record", Spool, "--server", Server],
    %% By default a port counts as busy at 8 KiB, which is less than one burst of logins.
    Options = [{args, Arguments}, out, binary, {busy_limits_port, {1 bsl 20, 4 bsl 20}}],
    Port = open_port({spawn_executable, Program}, Options),
    %% The game must outlive its recorder, so the two are not linked that way round.
    true = unlink(Port),
    Opener = self(),
    _ = spawn(fun() -> close_after(Opener, Port) end),
    report(Port, start, #{}),
    Port.

%% Never waits and never fails: if the recorder is behind or gone, the event is lost.
-spec report(port(), Event :: atom(), fields()) -> ok.
report(Port, Event, Fields) ->
    Pairs = maps:to_list(Fields#{event => atom_to_binary(Event)}),
    Members = [[json(atom_to_binary(Key)), $:, json(Value)] || {Key, Value} <- Pairs],
    try erlang:port_command(Port, [${, lists:join($,, Members), "}\n"], [nosuspend]) of
        _ -> ok
    catch
        error:badarg -> ok
    end.

%% Runs a function, and reports how long it took as a tick, a server_tick or work.
-spec timed(port(), Event :: atom(), fields(), fun(() -> Result)) -> Result.
timed(Port, Event, Fields, Function) ->
    {Microseconds, Result} = timer:tc(Function),
    report(Port, Event, Fields#{value => Microseconds}),
    Result.

%% Without this, the end of the port is taken for a crash.
-spec close(port()) -> ok.
close(Port) ->
    report(Port, stop, #{}),
    close_quietly(Port).

-spec close_after(pid(), port()) -> ok.
close_after(Opener, Port) ->
    Monitor = monitor(process, Opener),
    receive
        {'DOWN', Monitor, process, _, _} -> close_quietly(Port)
    end.

-spec close_quietly(port()) -> ok.
close_quietly(Port) ->
    try port_close(Port) of
        true -> ok
    catch
        error:badarg -> ok
    end.

-spec json(binary() | integer()) -> iodata().
json(Number) when is_integer(Number) ->
    integer_to_binary(Number);
json(Text) ->
    [$", [escaped(Byte) || <<Byte>> <= Text], $"].

-spec escaped(byte()) -> iodata() | byte().
escaped(Byte) when Byte < 32; Byte =:= $"; Byte =:= $\\ -> io_lib:format("\\u~4.16.0b", [Byte]);
escaped(Byte) -> Byte.
