namespace MapLens;

/// <summary>A probe's settings. Those left null take their default.</summary>
public sealed class ProbeOptions
{
    /// <summary>The spool folder. It is made if need be, and several processes may share it.</summary>
    public required string Spool { get; init; }

    /// <summary>This process's name, the same across restarts.</summary>
    public required string Server { get; init; }

    /// <summary>The world that this server is part of. By default the collector decides.</summary>
    public string? World { get; init; }

    /// <summary>The secret under which player ids are hashed: the same for all of a world's servers.</summary>
    public string? PlayerKey { get; init; }

    /// <summary>False for a process, such as a gateway, that sees traffic but not who is where.</summary>
    public bool OwnsPresence { get; init; } = true;

    /// <summary>
    /// True for a game that starts a process for a map when players want it, and ends it when they
    /// have gone. A map that has no process then counts as unloaded and empty, not as unobserved.
    /// </summary>
    public bool ProcessPerMap { get; init; }

    /// <summary>
    /// The kind of server: "athena-net", "hercules" or "rathena". It stands in for <see cref="Can"/>
    /// and <see cref="BossTimersSurvive"/> where they are null.
    /// </summary>
    public string? Preset { get; init; }

    /// <summary>What this server can do to a map, so that it is advised nothing else.</summary>
    public Steps? Can { get; init; }

    /// <summary>The steps after which a killed boss still waits for its respawn time.</summary>
    public Steps? BossTimersSurvive { get; init; }

    /// <summary>
    /// How long this server keeps an empty map's mobs when it has no advice. Advice is compared with
    /// this and <see cref="UnloadAfter"/>, and a keeper follows them wherever it has no other rule.
    /// </summary>
    public TimeSpan? EvictMobsAfter { get; init; }

    /// <summary>How long it keeps an empty map loaded. Null, like <see cref="Timeout.InfiniteTimeSpan"/>, is never.</summary>
    public TimeSpan? UnloadAfter { get; init; }

    /// <summary>How often the spool is written, and so the most that a crash loses. Default: 10 s.</summary>
    public TimeSpan? FlushInterval { get; init; }

    /// <summary>How long a round must take to be a stall. Default: 250 ms, or twice its loop's budget if that is more.</summary>
    public TimeSpan? StallAfter { get; init; }

    /// <summary>The size cap of the whole spool folder. Default: 2 GiB.</summary>
    public long? MaxSpoolBytes { get; init; }

    /// <summary>The most maps registered at once. Default: 20,000.</summary>
    public int? MaxMaps { get; init; }

    /// <summary>How many events can wait for the drain. Default: 65,536.</summary>
    public int? QueueCapacity { get; init; }

    /// <summary>Told, once in a process, if the native library cannot be used. Default: standard error.</summary>
    public Action<string>? OnWarning { get; init; }
}
