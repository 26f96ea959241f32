%% A made-up world of one zone, with two players and one slow query.
%%
%%     erlc *.erl && erl -noshell -run zone_example main /usr/local/bin/maplens spool -s init stop
-module(zone_example).

-export([main/1]).

-define(ZONE, <<"harbor">>).

-spec main([string()]) -> ok.
main([Program, Spool]) ->
    Port = maplens:open(Program, Spool, "world-1"),
    maplens:report(Port, host, #{map => <<"lighthouse">>}),
    maplens:report(Port, enter, #{map => ?ZONE, player => <<"ann">>}),
    maplens:report(Port, enter, #{map => ?ZONE, player => 42}),
    lists:foreach(fun(Round) -> run_round(Port, Round) end, lists:seq(1, 20)),
    maplens:report(Port, leave, #{player => 42}),
    maplens:close(Port).

-spec run_round(port(), pos_integer()) -> ok.
run_round(Port, Round) ->
    maplens:timed(Port, server_tick, #{}, fun() ->
        maplens:timed(Port, tick, #{map => ?ZONE}, fun() -> timer:sleep(2) end),
        save_if_due(Port, Round)
    end),
    timer:sleep(50).

-spec save_if_due(port(), pos_integer()) -> ok.
save_if_due(Port, 15) ->
    Fields = #{map => ?ZONE, phase => <<"sql">>, activity => <<"UPDATE \"zones\" SET state = $1">>},
    maplens:timed(Port, work, Fields, fun() -> timer:sleep(1200) end);
save_if_due(_, _) ->
    ok.
