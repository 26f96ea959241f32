namespace MapLens;

/// <summary>Things that can be done to a map.</summary>
[Flags]
public enum Steps
{
    /// <summary>None of them.</summary>
    None = 0,

    /// <summary>Its mobs are removed, while it stays loaded.</summary>
    Evict = 1,

    /// <summary>It is unloaded.</summary>
    Unload = 2,

    /// <summary>Its server is restarted.</summary>
    Restart = 4,

    /// <summary>It is moved to another server or loop.</summary>
    Move = 8,
}
