namespace MapLens;

/// <summary>A round that took too long.</summary>
/// <param name="Start">When it began.</param>
/// <param name="Duration">How long it took, by the wall clock.</param>
/// <param name="Cause">Where most of that went, in a few words.</param>
public readonly record struct Stall(DateTimeOffset Start, TimeSpan Duration, string Cause);
