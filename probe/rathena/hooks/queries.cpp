// Times each query, under its text without the literals.

static Scope until_answered(job query) {
    return Scope([query] { query_end(query); });
}

static Scope on_query(const char *sql) {
    return until_answered(query_begin(maplens_activity_of_query(probe, sql)));
}

static Scope on_query_format(const char *format, va_list arguments) {
    return until_answered(query_begin(name_of_query_format(format, arguments)));
}

static Scope on_prepare(const void *statement, const char *sql) {
    maplens_activity name = maplens_activity_of_query(probe, sql);
    return until_answered(statement_prepare_begin(statement, name));
}

static Scope on_execute(const void *statement) {
    return until_answered(statement_execute_begin(statement));
}

static void add_query_hooks(Hooks &table) {
    table.query = on_query;
    table.query_format = on_query_format;
    table.prepare = on_prepare;
    table.execute = on_execute;
}
