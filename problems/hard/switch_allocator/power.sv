// Gray-coded pointers need no rotators, and each has its own gated clock instead of an enable. The
// arbiters are chains of small gates, and both rounds lie on one long path.
module switch_allocator (
  input  logic        clk,
  input  logic        rst,
  input  logic [15:0] request,
  output logic [15:0] match
);
  // Pointers count 00, 01, 11, 10, so one bit tells whether a pointer is in a pair of neighbours.
  function automatic logic [3:0] choose(input logic [3:0] want, input logic [1:0] p);
    logic [3:0] at, blocked;
    at = {p == 2'b10, p == 2'b11, p == 2'b01, p == 2'b00};

    // Only candidate 0 looks all the way round. Each of the others asks the one before.
    blocked[0] = (want[3] && !at[0]) || (want[2] && p[0]) || (want[1] && at[1]);
    for (int n = 1; n < 4; n++) blocked[n] = !at[n] && (want[n-1] || blocked[n-1]);
    return want & ~blocked;
  endfunction

  // In the second round an output never has the candidate at its pointer, which it granted in the
  // first. So a candidate always yields to the one before, and one pointer bit settles the rest.
  function automatic logic [3:0] choose_again(input logic [3:0] want, input logic middle);
    return want & ~{want[2:0], want[3]}
        & ~({want[1:0], want[3:2]} & {{2{!middle}}, {2{middle}}});
  endfunction

  function automatic logic [1:0] after(input logic [3:0] winner);
    return {|winner[2:1], |winner[1:0]};
  endfunction

  function automatic logic [15:0] transposed(input logic [15:0] matrix);
    logic [15:0] flipped;
    for (int n = 0; n < 16; n++) flipped[n] = matrix[n%4*4+n/4];
    return flipped;
  endfunction

  // Names that end in _t are indexed by output first.
  logic [7:0]  grant_q, accept_q;
  logic [15:0] request_t, grants, grants_t, first, first_t, remaining_t, regrants, regrants_t;
  logic [3:0]  input_taken, output_taken;

  assign request_t = transposed(request);
  assign grants    = transposed(grants_t);
  assign first_t   = transposed(first);
  assign regrants  = transposed(regrants_t);

  for (genvar n = 0; n < 4; n++) begin : ports
    assign grants_t[4*n+:4]    = choose(request_t[4*n+:4], grant_q[2*n+:2]);
    assign first[4*n+:4]       = choose(grants[4*n+:4], accept_q[2*n+:2]);
    assign input_taken[n]      = grants[4*n+:4] != '0;
    assign output_taken[n]     = first_t[4*n+:4] != '0;
    assign remaining_t[4*n+:4] = request_t[4*n+:4] & ~input_taken & {4{!output_taken[n]}};
    assign regrants_t[4*n+:4]  = choose_again(remaining_t[4*n+:4], grant_q[2*n]);
    assign match[4*n+:4]       = first[4*n+:4] | choose(regrants[4*n+:4], accept_q[2*n+:2]);
  end

  // A taken port's enable settles while the clock is high, so an OR gate can stop the clock.
  for (genvar n = 0; n < 4; n++) begin : pointers
    logic grant_clk, accept_clk;

    assign grant_clk  = clk || !(rst || output_taken[n]);
    assign accept_clk = clk || !(rst || input_taken[n]);

    always_ff @(posedge grant_clk) grant_q[2*n+:2] <= rst ? 2'b00 : after(grants_t[4*n+:4]);
    always_ff @(posedge accept_clk) accept_q[2*n+:2] <= rst ? 2'b00 : after(first[4*n+:4]);
  end
endmodule
