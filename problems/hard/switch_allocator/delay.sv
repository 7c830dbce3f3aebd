// The second round moves no pointer, so it is pipelined behind the first. A pointer is stored as
// the order of each pair of candidates, which makes an arbiter two gates deep. Many more flops.
module switch_allocator (
  input  logic        clk,
  input  logic        rst,
  input  logic [15:0] request,
  output logic [15:0] match
);
  // A pointer's six bits say whether 1 precedes 0, 2 precedes 1, 3 precedes 2, 2 precedes 0,
  // 3 precedes 1 and 3 precedes 0, from bit 0 up.
  function automatic logic [3:0] choose(input logic [3:0] want, input logic [5:0] p);
    return want & ~{
      |(want[2:0] & ~{p[2], p[4], p[5]}),
      |({want[3], want[1:0]} & {p[2], !p[1], !p[3]}),
      |({want[3:2], want[0]} & {p[4], p[1], !p[0]}),
      |(want[3:1] & {p[5], p[3], p[0]})
    };
  endfunction

  // In the second round an output never has the candidate at its pointer, which it granted in the
  // first. So a candidate always yields to the one before, and one pointer bit settles the rest.
  function automatic logic [3:0] choose_again(input logic [3:0] want, input logic middle);
    return want & ~{want[2:0], want[3]}
        & ~({want[1:0], want[3:2]} & {{2{!middle}}, {2{middle}}});
  endfunction

  function automatic logic [5:0] moved(input logic [3:0] winner, input logic [5:0] p);
    logic [23:0] passed;
    logic [5:0]  next;
    passed = {4'b0111, 4'b0110, 4'b0011, 4'b0100, 4'b0010, 4'b0001};
    for (int k = 0; k < 6; k++)
      next[k] = |(winner & passed[4*k+:4]) || p[k] && (winner & ~passed[4*k+:4]) == '0;
    return next;
  endfunction

  function automatic logic [15:0] transposed(input logic [15:0] matrix);
    logic [15:0] flipped;
    for (int n = 0; n < 16; n++) flipped[n] = matrix[n%4*4+n/4];
    return flipped;
  endfunction

  // Names that end in _t are indexed by output first.
  logic [23:0] grant_q, accept_q, accept1_q, accept2_q;
  logic [15:0] request_t, grants, grants_t, first, first_t, first1_q, first1_t, first2_q;
  logic [15:0] request1_t, regrants_t, regrants_q;
  logic [3:0]  input_taken_q, middle_q;

  assign request_t = transposed(request);
  assign grants    = transposed(grants_t);
  assign first_t   = transposed(first);
  assign first1_t  = transposed(first1_q);

  for (genvar n = 0; n < 4; n++) begin : ports
    assign grants_t[4*n+:4]   = choose(request_t[4*n+:4], grant_q[6*n+:6]);
    assign first[4*n+:4]      = choose(grants[4*n+:4], accept_q[6*n+:6]);
    assign regrants_t[4*n+:4] = choose_again(request1_t[4*n+:4] & ~input_taken_q, middle_q[n])
        & {4{first1_t[4*n+:4] == '0}};
    assign match[4*n+:4]      = first2_q[4*n+:4] | choose(regrants_q[4*n+:4], accept2_q[6*n+:6]);

    always_ff @(posedge clk) begin
      grant_q[6*n+:6]  <= rst ? '0 : moved(first_t[4*n+:4], grant_q[6*n+:6]);
      accept_q[6*n+:6] <= rst ? '0 : moved(first[4*n+:4], accept_q[6*n+:6]);
      middle_q[n]      <= grant_q[6*n+3];
      input_taken_q[n] <= grants[4*n+:4] != '0;
    end
  end

  always_ff @(posedge clk) begin
    {accept1_q, accept2_q} <= {accept_q, accept1_q};
    request1_t <= rst ? '0 : request_t;
    first1_q   <= rst ? '0 : first;
    first2_q   <= rst ? '0 : first1_q;
    regrants_q <= rst ? '0 : transposed(regrants_t);
  end
endmodule
