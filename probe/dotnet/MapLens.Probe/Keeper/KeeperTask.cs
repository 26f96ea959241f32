namespace MapLens;

/// <summary>What is done to a map.</summary>
public enum KeeperAction
{
    /// <summary>No task has this.</summary>
    None,

    /// <summary>Load the map, with its mobs: a player is waiting.</summary>
    Load,

    /// <summary>Load the map, with its mobs, ahead of its players.</summary>
    Preload,

    /// <summary>Remove the mobs, and leave the map loaded.</summary>
    Evict,

    /// <summary>Bring back the mobs of a map that is loaded.</summary>
    Respawn,

    /// <summary>Unload the map, with any mobs.</summary>
    Unload,
}

/// <summary>One step for the host to take, on any thread. Until it ends, its map admits nobody.</summary>
/// <remarks>Only its first ending counts, so <c>using</c> fails a task that an exception cut short.</remarks>
public readonly struct KeeperTask : IDisposable
{
    private readonly Native.maplens_task _ticket;

    internal KeeperTask(KeptMap map, Native.maplens_task ticket) => (Map, _ticket) = (map, ticket);

    /// <summary>What to do.</summary>
    public KeeperAction Action => (KeeperAction)_ticket.action;

    /// <summary>The map to do it to.</summary>
    public KeptMap Map { get; }

    /// <summary>It was carried out, which the probe records.</summary>
    /// <returns>False for a load that had been given up: discard what was loaded.</returns>
    public bool Done() => Map.Finish(_ticket, Native.MAPLENS_TASK_DONE);

    /// <summary>The map is as it was. The keeper asks again in a minute.</summary>
    public void Refuse() => Map.Finish(_ticket, Native.MAPLENS_TASK_REFUSED);

    /// <summary>
    /// It went wrong, unless it has ended already. A load can be tried again. An eviction or an unload
    /// counts as done, so that the next player has the map restored.
    /// </summary>
    public void Dispose() => Map?.Finish(_ticket, Native.MAPLENS_TASK_FAILED);
}
