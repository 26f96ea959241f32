namespace MapLens;

/// <summary>A keeper's settings. Its world, what the host can do and its own time-outs are those given to the probe.</summary>
public sealed class KeeperOptions
{
    /// <summary>The policy file to watch.</summary>
    public required string Policy { get; init; }

    /// <summary>A folder for the last good policy and the boss journal. It is made if need be.</summary>
    public required string State { get; init; }

    /// <summary>The state folder that this server had before. Its boss deadlines are taken over.</summary>
    public string? FormerState { get; init; }

    /// <summary>True to be given tasks. The default is shadow mode, which only records its decisions.</summary>
    public bool IsActive { get; init; }

    /// <summary>Past this many loaded maps, the empty one least likely to be needed is unloaded.</summary>
    public int? MaxLoaded { get; init; }

    /// <summary>The most players online at once. Default: 20,000.</summary>
    public int? MaxPlayers { get; init; }

    /// <summary>After this long a load is given up, and the next player starts another.</summary>
    public TimeSpan LoadTimeout { get; init; } = TimeSpan.FromMinutes(1);

    /// <summary>Keeps boss deadlines here instead of in the local journal.</summary>
    public IBossStorage? BossStorage { get; init; }
}

/// <summary>The keeper's own figures.</summary>
/// <param name="PolicyVersion">The version of the policy in force, if any is.</param>
/// <param name="Problem">What is wrong, and what the keeper does meanwhile.</param>
/// <param name="ManagedMaps">Maps given to <see cref="Keeper.Manage"/> and not released.</param>
/// <param name="LoadedMaps">Those that are loaded, with or without their mobs.</param>
/// <param name="UnsavedKills">Boss kills that a crash now would forget.</param>
public readonly record struct KeeperStatus(
    string? PolicyVersion, string? Problem, long ManagedMaps, long LoadedMaps, long UnsavedKills);
