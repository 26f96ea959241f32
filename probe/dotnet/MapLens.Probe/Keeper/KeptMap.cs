using static MapLens.Native;

namespace MapLens;

/// <summary>How much of a map is in memory.</summary>
public enum Residency
{
    /// <summary>Loaded, with its mobs.</summary>
    Loaded,

    /// <summary>Loaded, without its mobs.</summary>
    Evicted,

    /// <summary>Not loaded.</summary>
    Unloaded,
}

/// <summary>A map under a <see cref="Keeper"/>.</summary>
public sealed class KeptMap
{
    /// <summary>How often a waiting player looks whether the load that they wait for has timed out.</summary>
    private static readonly TimeSpan s_recheck = TimeSpan.FromMilliseconds(100);

    // Zero where the native keeper does not have the map. It is then loaded once, and stays.
    private readonly nint _keeper;
    private readonly TimeSpan _loadTimeout;
    private readonly object _lock = new();
    private Residency _state;
    private bool _isLoading;
    private TaskCompletionSource? _taskEnded;

    internal KeptMap(nint keeper, MapHandle handle, Residency state, object? tag, TimeSpan loadTimeout) =>
        (_keeper, Handle, _state, Tag, _loadTimeout) = (keeper, handle, state, tag, loadTimeout);

    /// <summary>The probe's handle, on which entries and leaves are reported as usual.</summary>
    public MapHandle Handle { get; }

    /// <summary>As given to <see cref="Keeper.Manage"/>.</summary>
    public object? Tag { get; }

    /// <summary>
    /// Completes once the map is ready for a player. However many ask at once, one of them runs
    /// <paramref name="load"/>; if that throws, it alone gets the exception, and the next one tries.
    /// </summary>
    /// <param name="load">
    /// Gets <see cref="KeeperAction.Load"/> or <see cref="KeeperAction.Respawn"/>. Once its token is
    /// cancelled its result is ignored, and it must discard what it has loaded.
    /// </param>
    /// <param name="cancellationToken">Gives up waiting, and interrupts this player's own load.</param>
    /// <returns>Keeps the map loaded. Dispose of it after the player's entry has been reported.</returns>
    /// <exception cref="TimeoutException">This player's load took longer than the load time-out.</exception>
    /// <exception cref="ObjectDisposedException">The map has been released.</exception>
    public async ValueTask<IDisposable> EnsureLoadedAsync(
        Func<KeeperAction, CancellationToken, Task> load, CancellationToken cancellationToken = default)
    {
        ArgumentNullException.ThrowIfNull(load);
        ObjectDisposedException.ThrowIf(_keeper != 0 && !maplens_keeper_hold(_keeper, Handle), this);
        var admission = new Admission(this);
        try
        {
            while (Ask(out var ticket, out var taskEnded) is var entry and not MAPLENS_ENTRY_READY)
            {
                ObjectDisposedException.ThrowIf(entry is not (MAPLENS_ENTRY_WAIT or MAPLENS_ENTRY_LOAD), this);
                await (entry == MAPLENS_ENTRY_LOAD
                    ? LoadAsync(new(this, ticket), load, cancellationToken)
                    : Task.WhenAny(taskEnded!, Task.Delay(s_recheck, cancellationToken)).Unwrap());
            }
            return admission;
        }
        catch
        {
            admission.Dispose();
            throw;
        }
    }

    internal bool Finish(in maplens_task ticket, uint outcome)
    {
        lock (_lock)
        {
            var counts = _keeper == 0 || maplens_keeper_finish(_keeper, ticket, outcome);
            _isLoading = false;
            if (outcome == MAPLENS_TASK_DONE) _state = Residency.Loaded;
            _taskEnded?.SetResult();
            _taskEnded = null;
            return counts;
        }
    }

    private uint Ask(out maplens_task ticket, out Task? taskEnded)
    {
        lock (_lock)
        {
            var entry = _keeper == 0 ? AskWithoutKeeper(out ticket) : maplens_keeper_ensure_loaded(_keeper, Handle, out ticket);
            taskEnded = entry == MAPLENS_ENTRY_WAIT ? (_taskEnded ??= new(TaskCreationOptions.RunContinuationsAsynchronously)).Task : null;
            return entry;
        }
    }

    private uint AskWithoutKeeper(out maplens_task ticket)
    {
        ticket = new() { action = _state == Residency.Evicted ? MAPLENS_ACTION_RESPAWN : MAPLENS_ACTION_LOAD };
        if (_state == Residency.Loaded) return MAPLENS_ENTRY_READY;
        if (_isLoading) return MAPLENS_ENTRY_WAIT;
        _isLoading = true;
        return MAPLENS_ENTRY_LOAD;
    }

    private async Task LoadAsync(KeeperTask task, Func<KeeperAction, CancellationToken, Task> load, CancellationToken cancellationToken)
    {
        using var givenUp = CancellationTokenSource.CreateLinkedTokenSource(cancellationToken);
        try
        {
            await load(task.Action, givenUp.Token).WaitAsync(_loadTimeout, cancellationToken);
        }
        catch (Exception error)
        {
            // The load hears of its end before another can begin.
            try
            {
                await givenUp.CancelAsync();
            }
            finally
            {
                if (error is OperationCanceledException or TimeoutException) task.Refuse();
                else task.Dispose();
            }
            throw;
        }
        if (!task.Done()) await givenUp.CancelAsync();
    }

    private sealed class Admission(KeptMap map) : IDisposable
    {
        private KeptMap? _map = map;

        public void Dispose()
        {
            if (Interlocked.Exchange(ref _map, null) is { _keeper: not 0 } held) maplens_keeper_let_go(held._keeper, held.Handle);
        }
    }
}
