% A LASSO solver in Octave: FISTA with restarts, stopped by its relative duality gap.
%
%   certify solver --command "octave -qf with_octave.m" --problem lasso --complex --weights

paths = argv();
load(paths{1}, 'A', 'y', 'parameter', 'weights');

penalty = parameter * weights;
step = 1 / max(2 * norm(A)^2, realmin);
x = zeros(columns(A), 1);
ahead = x;
age = 0;
for iteration = 1:1e6
  u = 2 * (y - A * x);
  objective = norm(u)^2 / 4 + penalty' * abs(x);
  u = u / max([1; abs(A' * u) ./ penalty]);
  if objective - (real(u' * y) - norm(u)^2 / 4) <= 1e-5 * objective
    break
  end
  v = ahead + 2 * step * (A' * (y - A * ahead));
  next = sign(v) .* max(abs(v) - step * penalty, 0);
  age = (age + 1) * (real((ahead - next)' * (next - x)) <= 0);
  ahead = next + age / (age + 3) * (next - x);
  x = next;
end

save('-v6', paths{2}, 'x');
