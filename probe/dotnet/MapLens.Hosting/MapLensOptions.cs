namespace MapLens;

/// <summary>The settings in the "MapLens" section of a host's configuration. Those left null take their default.</summary>
public sealed class MapLensOptions
{
    /// <summary>The name of the configuration section.</summary>
    public const string Section = "MapLens";

    /// <summary>False gives a probe that records nothing.</summary>
    public bool Enabled { get; set; } = true;

    /// <summary>The spool folder. A relative path starts at the host's content root. Default: "spool".</summary>
    public string Spool { get; set; } = "spool";

    /// <summary>This process's name, the same across restarts. Default: the application's name.</summary>
    public string? Server { get; set; }

    /// <inheritdoc cref="ProbeOptions.World"/>
    public string? World { get; set; }

    /// <inheritdoc cref="ProbeOptions.PlayerKey"/>
    public string? PlayerKey { get; set; }

    /// <inheritdoc cref="ProbeOptions.OwnsPresence"/>
    public bool OwnsPresence { get; set; } = true;

    /// <inheritdoc cref="ProbeOptions.ProcessPerMap"/>
    public bool ProcessPerMap { get; set; }

    /// <summary>The build or the content in force at the start.</summary>
    public string? ContentVersion { get; set; }

    /// <inheritdoc cref="ProbeOptions.Preset"/>
    public string? Preset { get; set; }

    /// <inheritdoc cref="ProbeOptions.Can"/>
    public Steps? Can { get; set; }

    /// <inheritdoc cref="ProbeOptions.BossTimersSurvive"/>
    public Steps? BossTimersSurvive { get; set; }

    /// <inheritdoc cref="ProbeOptions.EvictMobsAfter"/>
    public TimeSpan? EvictMobsAfter { get; set; }

    /// <inheritdoc cref="ProbeOptions.UnloadAfter"/>
    public TimeSpan? UnloadAfter { get; set; }

    /// <inheritdoc cref="ProbeOptions.FlushInterval"/>
    public TimeSpan? FlushInterval { get; set; }

    /// <inheritdoc cref="ProbeOptions.StallAfter"/>
    public TimeSpan? StallAfter { get; set; }

    /// <inheritdoc cref="ProbeOptions.MaxSpoolBytes"/>
    public long? MaxSpoolBytes { get; set; }

    /// <inheritdoc cref="ProbeOptions.MaxMaps"/>
    public int? MaxMaps { get; set; }

    /// <inheritdoc cref="ProbeOptions.QueueCapacity"/>
    public int? QueueCapacity { get; set; }
}
