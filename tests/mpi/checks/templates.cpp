// Mistakes that are made through the C++ library. Its argument names a case. A comment that starts with a case's name
// gives the function and the access that the report for that line must name.
#include <algorithm>
#include <array>
#include <cstdlib>
#include <functional>
#include <memory>
#include <mpi.h>
#include <numeric>
#include <string>
#include <vector>

static_assert(__builtin_memcmp("ab", "ac", 2) < 0, "it must stay a constant expression");

namespace halo
{

constexpr int count = 100;
using values = std::vector<double>;

struct exchange {
    values sent = values(count, 1), received = values(count + 20);
    std::array<MPI_Request, 2> requests{};
    double result = 0;

    exchange()
    {
        MPI_Irecv(&received[10], count, MPI_DOUBLE, 0, 0, MPI_COMM_SELF, &requests[0]);
        MPI_Isend(sent.data(), count, MPI_DOUBLE, 0, 0, MPI_COMM_SELF, &requests[1]);
    }

    ~exchange()
    {
        MPI_Waitall(2, requests.data(), MPI_STATUSES_IGNORE);
    }

    void fill()
    {
        std::fill(sent.begin(), sent.end(), 1.5); // fill: halo::exchange::fill: store
    }

    void copy(int index)
    {
        values whole(count), part(count);
        whole = received;                               // copy: halo::exchange::copy: load
        std::copy_n(&received[10], count, part.data()); // copy: halo::exchange::copy: load
        result = whole[index] + part[index];
    }

    void sum()
    {
        result = std::accumulate(received.begin(), received.end(), 0.0); // sum: halo::exchange::sum: load
    }

    // One instruction of the library goes through adjacent bytes for three lines, of which the first is correct.
    void adjacent()
    {
        std::fill(&received[0], &received[10], 1.5);
        std::fill(&received[10], &received[20], 2.5); // adjacent: halo::exchange::adjacent: store
        std::fill(&received[20], &received[30], 3.5); // adjacent: halo::exchange::adjacent: store
    }

    template <typename type> void set(int index)
    {
        sent[index] = type(2); // instances: halo::exchange::set: store
    }

    void grow()
    {
        sent.push_back(1); // grow: halo::exchange::grow: free
        values reused(count, 2);
        std::sort(reused.begin(), reused.end());
        result = reused[1];
    }

    void correct()
    {
        std::fill_n(received.begin(), 10, 1.5);
        values copy = sent;
        copy.push_back(1);
        result = std::accumulate(copy.begin(), copy.end(), 0.0);
    }
};

// The buffers lie inside their blocks, whose sizes the calls are not told.
void release()
{
    std::unique_ptr<double[]> array(new double[count]);
    auto *block = static_cast<double *>(std::malloc(count * sizeof(double)));
    std::array<MPI_Request, 2> requests{};
    MPI_Irecv(&array[count - 1], 1, MPI_DOUBLE, 0, 1, MPI_COMM_SELF, &requests[0]);
    MPI_Irecv(&block[count - 1], 1, MPI_DOUBLE, 0, 1, MPI_COMM_SELF, &requests[1]);
    array.reset();    // release: halo::release: free
    std::free(block); // release: halo::release: free
    for (MPI_Request &request : requests) MPI_Cancel(&request);
    MPI_Waitall(2, requests.data(), MPI_STATUSES_IGNORE);
}

void error()
{
    MPI_Send(nullptr, 0, MPI_INT, 7, 0, MPI_COMM_WORLD); // error: halo::error
}

void deadlock()
{
    std::function<int(void *, int, MPI_Datatype, int, int, MPI_Comm, MPI_Status *)> receive = MPI_Recv;
    receive(nullptr, 0, MPI_INT, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, nullptr); // deadlock: halo::deadlock
}

double run(const std::string &name, int index)
{
    exchange pending;
    if (name == "correct") pending.correct();
    if (name == "fill") pending.fill();
    if (name == "copy") pending.copy(index);
    if (name == "sum") pending.sum();
    if (name == "adjacent") pending.adjacent();
    if (name == "instances") pending.set<int>(index), pending.set<float>(index + 1);
    if (name == "grow") pending.grow();
    if (name == "release") release();
    if (name == "error") error();
    if (name == "deadlock") deadlock();
    return pending.result;
}

} // namespace halo

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    double total = 0;
    for (int round = 0; round < 3; round++) total += halo::run(argv[1], argc);
    MPI_Finalize();
    return total < 0;
}
