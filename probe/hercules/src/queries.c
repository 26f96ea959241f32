// Times each query, under its text without the literals.

#include "activities.h"
#include "hercules_api.h"
#include "hooks.h"
#include "recording.h"

ORIGINAL(SQL, QueryV);
ORIGINAL(SQL, QueryStr);
ORIGINAL(SQL, QueryStrFetch);
ORIGINAL(SQL, StmtPrepareV);
ORIGINAL(SQL, StmtPrepareStr);
ORIGINAL(SQL, StmtExecute);

// SQL->Query comes here too.
__attribute__((format(printf, 2, 0))) static int
on_query_format(struct Sql *handle, const char *format, va_list arguments) {
    struct job query = query_begin(name_of_query_format(format, arguments));
    int result = original_SQL_QueryV(handle, format, arguments);
    query_end(query);
    return result;
}

static int run_query(int (*run)(struct Sql *, const char *), struct Sql *handle, const char *sql) {
    struct job query = query_begin(maplens_activity_of_query(probe, sql));
    int result = run(handle, sql);
    query_end(query);
    return result;
}

static int on_query(struct Sql *handle, const char *sql) {
    return run_query(original_SQL_QueryStr, handle, sql);
}

static int on_query_and_fetch(struct Sql *handle, const char *sql) {
    return run_query(original_SQL_QueryStrFetch, handle, sql);
}

__attribute__((format(printf, 2, 0))) static int
on_prepare_format(struct SqlStmt *statement, const char *format, va_list arguments) {
    struct job query = statement_prepare_begin(statement, name_of_query_format(format, arguments));
    int result = original_SQL_StmtPrepareV(statement, format, arguments);
    query_end(query);
    return result;
}

static int on_prepare(struct SqlStmt *statement, const char *sql) {
    struct job query = statement_prepare_begin(statement, maplens_activity_of_query(probe, sql));
    int result = original_SQL_StmtPrepareStr(statement, sql);
    query_end(query);
    return result;
}

static int on_execute(struct SqlStmt *statement) {
    struct job query = statement_execute_begin(statement);
    int result = original_SQL_StmtExecute(statement);
    query_end(query);
    return result;
}

void queries_install(void) {
    WRAP(SQL, QueryV, on_query_format);
    WRAP(SQL, QueryStr, on_query);
    WRAP(SQL, QueryStrFetch, on_query_and_fetch);
    WRAP(SQL, StmtPrepareV, on_prepare_format);
    WRAP(SQL, StmtPrepareStr, on_prepare);
    WRAP(SQL, StmtExecute, on_execute);
}
