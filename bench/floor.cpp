// The least that a client can do, which is the kernel's share of a request: one socket for each node,
// under epoll, protocol v4, a ready-made frame with its stream and key patched in, and only the header of
// each answer read. It is a lower bound and not a peer, so it decodes no rows and shares no code with the
// driver.
//
// Setting: nodes=N, on 127.0.0.1 and the addresses after it.
#include <algorithm>
#include <cstring>
#include <deque>
#include <span>
#include <string_view>
#include <tuple>
#include <utility>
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
    /// It is the `data.ptr` of its events in `epoll`.
    connection(std::uint32_t node, std::uint16_t port, int epoll) {
        sockaddr_in address{};
        address.sin_family = AF_INET;
        address.sin_port = htons(port);
        address.sin_addr.s_addr = htonl(INADDR_LOOPBACK + node);
        const int on = 1;
        epoll_event readable{.events = EPOLLIN, .data = {.ptr = this}};
        if (connect(socket_, reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0 ||
            setsockopt(socket_, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on) != 0 ||
            epoll_ctl(epoll, EPOLL_CTL_ADD, socket_, &readable) != 0) {
            bench::fail("cannot connect");
        }
    }

    /// Queues `frame`, which must be the same each time, and gives the copy that is to be patched.
    unsigned char* queue(byte_view frame) {
        if (queued_ == output_.size()) output_.insert(output_.end(), frame.begin(), frame.end());
        return &output_[std::exchange(queued_, queued_ + frame.size())];
    }

    void flush() {
        if (queued_ != 0) write(byte_view(output_).first(std::exchange(queued_, 0)));
    }

    /// Reads once, and gives `on_answer` the stream of each answer that has now ended. Bodies are not kept.
    void read(auto on_answer) {
        const ssize_t received = recv(socket_, &input_[filled_], input_.size() - filled_, 0);
        if (received <= 0) bench::fail("the connection was lost");
        byte_view rest(input_.data(), filled_ + static_cast<std::size_t>(received));
        while (unread_ != 0 || rest.size() >= header_size) {
            if (unread_ == 0) {
                if (opcode{rest[opcode_at]} != opcode::result) bench::fail("the server refused a request");
                stream_ = endian::load_big_u16(&rest[stream_at]);
                unread_ = header_size + endian::load_big_u32(&rest[length_at]);
            }
            const std::size_t passed = std::min(unread_, rest.size());
            rest = rest.subspan(passed);
            unread_ -= passed;
            if (unread_ != 0) break;
            on_answer(stream_);
        }
        std::memmove(input_.data(), rest.data(), rest.size());
        filled_ = rest.size();
    }

    /// Gives the body of the answer.
    [[nodiscard]] bytes round_trip(const bytes& request, opcode expected) const {
        write(request);
        const bytes header = read_exactly(header_size);
        if (opcode{header[opcode_at]} != expected) bench::fail("the server refused a request");
        return read_exactly(endian::load_big_u32(&header[length_at]));
    }

private:
    void write(byte_view data) const {
        if (send(socket_, data.data(), data.size(), MSG_NOSIGNAL) != std::ssize(data)) {
            bench::fail("cannot send");
        }
    }

    [[nodiscard]] bytes read_exactly(std::size_t size) const {
        bytes data(size);
        if (size != 0 && recv(socket_, data.data(), size, MSG_WAITALL) != std::ssize(data)) {
            bench::fail("the connection was lost");
        }
        return data;
    }

    int socket_ = socket(AF_INET, SOCK_STREAM, 0);
    bytes output_;
    std::size_t queued_ = 0;
    bytes input_ = bytes(std::size_t{1} << 19U);
    std::size_t filled_ = 0;
    std::size_t unread_ = 0;  ///< Of the answer on `stream_`.
    std::uint16_t stream_ = 0;
};

struct request_template {
    bytes frame;
    std::size_t key_at = 0;
};

request_template prepare(const connection& server, const bench::options& options) {
    using namespace std::string_view_literals;
    frame_builder startup(opcode::startup);
    startup.number(1, 2).sized("CQL_VERSION"sv, 2).sized("3.0.0"sv, 2);
    std::ignore = server.round_trip(startup.build(), opcode::ready);

    const bytes prepared =
        server.round_trip(frame_builder(opcode::prepare).sized(options.cql, 4).build(), opcode::result);
    constexpr std::size_t id_at = 4 + 2;  // after the result's kind and id's length
    const std::size_t id_size = prepared.size() < id_at ? 0 : endian::load_big_u16(&prepared[id_at - 2]);
    if (prepared.size() < id_at + id_size) bench::fail("the answer to PREPARE is cut short");

    constexpr std::uint64_t local_quorum = 6;
    constexpr std::uint64_t with_values_and_skip_metadata = 0x03;
    frame_builder execute(opcode::execute);
    execute.sized(byte_view(prepared).subspan(id_at, id_size), 2).number(local_quorum, 2);
    execute.number(with_values_and_skip_metadata, 1).number(options.is_write() ? 2 : 1, 2).number(8, 4);
    const std::size_t key_at = execute.size();
    execute.number(0, 8);
    if (options.what == bench::work::insert) execute.sized(bench::insert_text, 4);
    if (options.what == bench::work::upload) execute.sized(bytes(options.bytes), 4);
    return {.frame = execute.build(), .key_at = key_at};
}

}  // namespace

int main(int argc, char** argv) {
    const bench::options options(argc, argv, {{"nodes", "1"}});
    if (options.what >= bench::work::batch || options.how > bench::way::future || options.threads != 1 ||
        options.lz4 || options.tls || options.number("nodes") == 0) {
        bench::fail("the floor has only plain requests in a closed loop, from one thread");
    }
    bench::meter meter(options);
    const int epoll = epoll_create1(0);
    std::deque<connection> nodes;
    request_template request;
    for (int node = 0; node < options.number("nodes"); ++node) {
        request = prepare(nodes.emplace_back(static_cast<std::uint32_t>(node), options.port, epoll), options);
    }
    meter.connected();

    bench::lane lane(meter);
    std::vector<bench::ticket> tickets(options.in_flight);
    std::size_t queued = 0;
    auto next_node = nodes.begin();
    const auto issue = [&](std::uint16_t stream) {
        unsigned char* const frame = next_node->queue(request.frame);
        if (++next_node == nodes.end()) next_node = nodes.begin();
        ++queued;
        tickets[stream] = lane.start();
        endian::store_big_u16(frame + stream_at, stream);
        endian::store_big_s64(frame + request.key_at, tickets[stream].key);
    };
    for (std::size_t i = 0; i < options.in_flight; ++i) issue(static_cast<std::uint16_t>(i));

    const std::size_t least_to_send = options.how == bench::way::future ? options.in_flight : 1;
    std::vector<epoll_event> events(nodes.size());
    for (;;) {
        if (queued >= least_to_send) {
            for (connection& node : nodes) node.flush();
            queued = 0;
        }
        const int ready = epoll_wait(epoll, events.data(), static_cast<int>(events.size()), -1);
        for (int index = 0; index < ready; ++index) {
            static_cast<connection*>(events[index].data.ptr)->read([&](std::uint16_t stream) {
                if (stream >= tickets.size()) bench::fail("a stray answer");
                lane.finish(tickets[stream]);
                issue(stream);
            });
        }
    }
}
