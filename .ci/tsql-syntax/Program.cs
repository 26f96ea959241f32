// Parses a script with Microsoft's own T-SQL parser, and fails on any error.
using Microsoft.SqlServer.TransactSql.ScriptDom;

if (args is not [string path])
{
    Console.Error.WriteLine("usage: TsqlSyntax SCRIPT");
    return 2;
}

string[] lines = File.ReadAllLines(path);
using var reader = new StreamReader(path);
// The grammar of SQL Server 2016, so that nothing newer slips in.
var parser = new TSql130Parser(initialQuotedIdentifiers: true);
var script = parser.Parse(reader, out IList<ParseError> errors) as TSqlScript;
foreach (ParseError error in errors)
{
    Console.Error.WriteLine($"{error.Message}\n    {lines.ElementAtOrDefault(error.Line - 1)}");
}

int statements = script?.Batches.Sum(batch => batch.Statements.Count) ?? 0;
Console.WriteLine($"{statements} statements parsed, {errors.Count} errors");
return errors.Count == 0 && statements > 0 ? 0 : 1;
