// Fits y = 3x + 1 by gradient descent, and logs it. Usage: fit_a_line LOGDIR
#include <tensorglass/summary_writer.h>

#include <exception>
#include <iostream>
#include <vector>

namespace {

void Train(tensorglass::SummaryWriter& writer) {
  constexpr int kPoints = 100;
  constexpr double kRate = 0.2;
  double slope = 0;
  double offset = 0;
  for (int step = 0; step < 200; ++step) {
    std::vector<double> errors;
    double loss = 0;
    double slope_gradient = 0;
    double offset_gradient = 0;
    for (int point = 0; point < kPoints; ++point) {
      const double x = 2.0 * point / kPoints - 1;
      const double error = slope * x + offset - (3 * x + 1);
      errors.push_back(error);
      loss += error * error / kPoints;
      slope_gradient += 2 * error * x / kPoints;
      offset_gradient += 2 * error / kPoints;
    }
    slope -= kRate * slope_gradient;
    offset -= kRate * offset_gradient;

    writer.AddScalar("loss", loss, step);
    writer.Log({{"line/slope", slope}, {"line/offset", offset}}, step);
    if (step % 50 == 0) writer.AddHistogram("errors", errors, step);
  }
  writer.AddHyperparameters({{"rate", kRate}}, {"loss"});
}

}  // namespace

int main(int argc, char** argv) {
  try {
    tensorglass::SummaryWriter writer(argc > 1 ? argv[1] : "logs/line");
    Train(writer);
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
