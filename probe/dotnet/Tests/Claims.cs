using System.Runtime.CompilerServices;

internal static class Claims
{
    public static void Check(bool holds, [CallerArgumentExpression(nameof(holds))] string claim = "")
    {
        if (!holds) throw new InvalidOperationException($"Not so: {claim}");
    }
}
