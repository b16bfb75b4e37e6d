// The least that a client can do, which is the kernel's share of a request: one socket under epoll,
// protocol v4, a ready-made frame with its stream and key patched in, and only the header of each
// answer read. It is a lower bound and not a peer, so it decodes no rows and shares no code with
// the driver.
#include <cstring>
#include <span>
#include <string_view>
#include <vector>

#include <boost/endian/conversion.hpp>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/epoll.h>
#include <sys/socket.h>

#include "meter.hpp"

namespace {

namespace endian = boost::endian;
using bytes = std::vector<unsigned char>;
using byte_view = std::span<const unsigned char>;

enum class opcode : std::uint8_t { startup = 1, ready = 2, result = 8, prepare = 9, execute = 10 };

constexpr std::size_t stream_at = 2;
constexpr std::size_t opcode_at = 4;
constexpr std::size_t length_at = 5;
constexpr std::size_t header_size = 9;

class frame_builder {
public:
    explicit frame_builder(opcode code) {
        number(4, 1).number(0, 3).number(static_cast<std::uint8_t>(code), 1).number(0, 4);
    }

    frame_builder& number(std::uint64_t value, unsigned width) {
        while (width-- > 0) frame_.push_back(static_cast<unsigned char>(value >> (8 * width)));
        return *this;
    }

    /// Appends `data` after its length, which takes `width` bytes.
    template <class Range>
    frame_builder& sized(const Range& data, unsigned width) {
        number(data.size(), width);
        for (const auto byte : data) frame_.push_back(static_cast<unsigned char>(byte));
        return *this;
    }

    [[nodiscard]] std::size_t size() const { return frame_.size(); }

    bytes build() {
        endian::store_big_u32(&frame_[length_at], static_cast<std::uint32_t>(size() - header_size));
        return frame_;
    }

private:
    bytes frame_;
};

/// Lives as long as the process, so it closes nothing.
class connection {
public:
    explicit connection(std::uint16_t port) {
        sockaddr_in address{};
        address.sin_family = AF_INET;
        address.sin_port = htons(port);
        address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
        const int on = 1;
        epoll_event readable{.events = EPOLLIN, .data = {}};
        if (connect(socket_, reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0 ||
            setsockopt(socket_, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on) != 0 ||
            epoll_ctl(epoll_, EPOLL_CTL_ADD, socket_, &readable) != 0) {
            bench::fail("cannot connect");
        }
    }

    void write(byte_view data) const {
        if (send(socket_, data.data(), data.size(), MSG_NOSIGNAL) != std::ssize(data)) {
            bench::fail("cannot send");
        }
    }

    /// Waits for input, and passes each whole frame in it to `on_frame`.
    template <class OnFrame>
    void read(opcode expected, OnFrame on_frame) {
        epoll_event event{};
        epoll_wait(epoll_, &event, 1, -1);
        const std::span space = std::span(input_).subspan(filled_);
        const ssize_t received = recv(socket_, space.data(), space.size(), 0);
        if (received <= 0) bench::fail("the connection was lost, or an answer is too large");

        byte_view rest(input_.data(), filled_ + static_cast<std::size_t>(received));
        while (rest.size() >= header_size) {
            const std::size_t size = header_size + endian::load_big_u32(&rest[length_at]);
            if (rest.size() < size) break;
            if (opcode{rest[opcode_at]} != expected) bench::fail("the server refused a request");
            on_frame(rest.first(size));
            rest = rest.subspan(size);
        }
        if (rest.data() != input_.data()) std::memmove(input_.data(), rest.data(), rest.size());
        filled_ = rest.size();
    }

    bytes round_trip(const bytes& request, opcode expected) {
        write(request);
        bytes answer;
        while (answer.empty()) {
            read(expected, [&](byte_view frame) { answer.assign(frame.begin(), frame.end()); });
        }
        return answer;
    }

private:
    int socket_ = socket(AF_INET, SOCK_STREAM, 0);
    int epoll_ = epoll_create1(0);
    bytes input_ = bytes(std::size_t{1} << 20U);
    std::size_t filled_ = 0;
};

struct request_template {
    bytes frame;
    std::size_t key_at;
};

request_template prepare(connection& server, bench::workload work) {
    using namespace std::string_view_literals;
    frame_builder startup(opcode::startup);
    startup.number(1, 2).sized("CQL_VERSION"sv, 2).sized("3.0.0"sv, 2);
    server.round_trip(startup.build(), opcode::ready);

    const bytes prepared = server.round_trip(
        frame_builder(opcode::prepare).sized(details_of(work).cql, 4).build(), opcode::result);
    constexpr std::size_t id_at = header_size + 4 + 2;  // after the result's kind and id's length
    const std::size_t id_size = prepared.size() < id_at ? 0 : endian::load_big_u16(&prepared[id_at - 2]);
    if (prepared.size() < id_at + id_size) bench::fail("the answer to PREPARE is cut short");

    constexpr std::uint64_t local_quorum = 6;
    constexpr std::uint64_t with_values_and_skip_metadata = 0x03;
    const bool insert = work == bench::workload::insert;
    frame_builder execute(opcode::execute);
    execute.sized(byte_view(prepared).subspan(id_at, id_size), 2).number(local_quorum, 2);
    execute.number(with_values_and_skip_metadata, 1).number(insert ? 2 : 1, 2).number(8, 4);
    const std::size_t key_at = execute.size();
    execute.number(0, 8);
    if (insert) execute.sized(bench::insert_text, 4);
    return {.frame = execute.build(), .key_at = key_at};
}

}  // namespace

int main(int argc, char** argv) {
    const bench::options options = bench::parse_options(argc, argv);
    if (options.work == bench::workload::batch || options.work == bench::workload::lz4)
        bench::fail("the floor has neither batches nor compression");
    connection server(options.port);
    const request_template request = prepare(server, options.work);

    // A copy of the request for each stream; a turn sends the first `queued` of them.
    bytes output;
    for (std::size_t i = 0; i < options.in_flight; ++i) {
        output.insert(output.end(), request.frame.begin(), request.frame.end());
    }
    std::size_t queued = 0;
    std::vector<bench::ticket> tickets(options.in_flight);
    bench::meter meter(options);

    const auto issue = [&](std::uint16_t stream) {
        const std::size_t at = queued++ * request.frame.size();
        tickets[stream] = meter.start();
        endian::store_big_u16(&output[at + stream_at], stream);
        endian::store_big_s64(&output[at + request.key_at], tickets[stream].key);
    };
    for (std::size_t i = 0; i < options.in_flight; ++i) issue(static_cast<std::uint16_t>(i));

    const std::size_t least_to_send = options.mode == bench::style::future ? options.in_flight : 1;
    for (;;) {
        if (queued >= least_to_send) {
            server.write(byte_view(output).first(queued * request.frame.size()));
            queued = 0;
        }
        server.read(opcode::result, [&](byte_view frame) {
            const std::uint16_t stream = endian::load_big_u16(&frame[stream_at]);
            if (stream >= tickets.size() || queued == tickets.size()) bench::fail("a stray answer");
            meter.finish(tickets[stream]);
            issue(stream);
        });
    }
}
