namespace MapLens;

/// <summary>How a map's load ended.</summary>
public enum LoadOutcome
{
    /// <summary>The map is ready for players.</summary>
    Ready = 0,

    /// <summary>The load failed.</summary>
    Failed = 1,

    /// <summary>The load was given up before it ended.</summary>
    Interrupted = 2,
}
