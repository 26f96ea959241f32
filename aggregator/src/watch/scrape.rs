//! Serves `GET /metrics`.

use std::sync::Arc;
use std::time::Duration;

use http_body_util::Full;
use hyper::body::{Bytes, Incoming};
use hyper::header::CONTENT_TYPE;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Request, Response, StatusCode};
use hyper_util::rt::TokioIo;
use tokio::net::TcpListener;
use tokio::sync::Semaphore;
use tokio::time::{sleep, timeout};

use super::metrics::Metrics;

const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";
/// Idle clients must not use up the file descriptors that collecting needs.
const MOST_CLIENTS: usize = 32;
const CLIENT_TIME: Duration = Duration::from_secs(10);

pub(super) async fn serve(listener: TcpListener, metrics: Arc<Metrics>) {
    let seats = Arc::new(Semaphore::new(MOST_CLIENTS));
    while let Ok(seat) = Arc::clone(&seats).acquire_owned().await {
        let Ok((socket, _)) = listener.accept().await else {
            sleep(Duration::from_secs(1)).await;
            continue;
        };
        let metrics = Arc::clone(&metrics);
        tokio::spawn(async move {
            let service = service_fn(|request| answer(request, Arc::clone(&metrics)));
            let mut http = http1::Builder::new();
            let connection = http.keep_alive(false).serve_connection(TokioIo::new(socket), service);
            // A client that fails or stalls is only dropped.
            let _ = timeout(CLIENT_TIME, connection).await;
            drop(seat);
        });
    }
}

async fn answer(
    request: Request<Incoming>,
    metrics: Arc<Metrics>,
) -> hyper::http::Result<Response<Full<Bytes>>> {
    if request.uri().path() != "/metrics" {
        return Response::builder().status(StatusCode::NOT_FOUND).body("see /metrics\n".into());
    }
    match tokio::task::spawn_blocking(move || metrics.render()).await {
        Ok(text) => Response::builder().header(CONTENT_TYPE, OPEN_METRICS).body(text.into()),
        Err(_) => Response::builder().status(StatusCode::INTERNAL_SERVER_ERROR).body("".into()),
    }
}
