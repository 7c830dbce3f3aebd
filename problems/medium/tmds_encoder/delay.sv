// Counts are one-hot throughout. Four stages work out where each value of the disparity would move,
// which leaves one AND-OR in its loop. The inversion follows it. It takes many more flops.
module tmds_encoder (
  input  logic       clk,
  input  logic       rst,
  input  logic       display,
  input  logic [7:0] data,
  input  logic [1:0] control,
  output logic [9:0] symbol
);
  // Bit k says "at least k".
  function automatic logic [4:0] sort(input logic [3:0] v);
    sort = {&v, &v[1:0] && |v[3:2] || |v[1:0] && &v[3:2],
            &v[1:0] || &v[3:2] || |v[1:0] && |v[3:2], |v, 1'b1};
  endfunction

  // Bit k says "exactly k".
  function automatic logic [4:0] count(input logic [3:0] v);
    logic [2:0] m, n;
    m = {&v[1:0], ^v[1:0], v[1:0] == 2'd0};
    n = {&v[3:2], ^v[3:2], v[3:2] == 2'd0};
    count = 5'(m & {3{n[0]}}) | 5'(m & {3{n[1]}}) << 1 | 5'(m & {3{n[2]}}) << 2;
  endfunction

  logic [7:0] chain, chain1_q, chain2_q, q3_q, q4_q;
  logic [4:0] even, reversed;
  logic [8:0] ones;
  logic [5:0] control_q;
  logic [3:0] live_q;
  logic       use_xnor, xnor3_q, xor3_q, flag_q;

  for (genvar i = 0; i < 8; i++) assign chain[i] = ^data[i:0];
  logic [4:0] low_q, low_n_q;
  always_ff @(posedge clk) low_n_q <= ~(sort(data[4:1]));
  assign low_q = ~low_n_q;

  logic [4:0] high_q, high_n_q;
  always_ff @(posedge clk) high_n_q <= ~(sort({1'b0, data[7:5]}));
  assign high_q = ~high_n_q;

  // X is the majority of bits 1 to 7. Blanking sets neither of its flags.
  assign use_xnor = low_q[4] || low_q[3] && high_q[1] || low_q[2] && high_q[2]
      || low_q[1] && high_q[3];
  logic [1:0] kind_q;
  always_ff @(posedge clk) kind_q <= {use_xnor, !use_xnor} & {2{live_q[0]}};

  logic [4:0] even_q, even_n_q;
  always_ff @(posedge clk)
    even_n_q <= ~(count({chain1_q[6], chain1_q[4], chain1_q[2], chain1_q[0]}));
  assign even_q = ~even_n_q;

  logic [4:0] odd_q;
  always_ff @(posedge clk) odd_q <= count({chain1_q[7], chain1_q[5], chain1_q[3], chain1_q[1]});

  // The ones of the byte that V = X would send: the chain, with its even bits complemented by X.
  assign reversed = {even_q[0], even_q[1], even_q[2], even_q[3], even_q[4]};
  assign even     = even_q & {5{kind_q[0]}} | reversed & {5{kind_q[1]}};

  always @* begin
    ones = '0;
    for (int i = 0; i < 5; i++) ones |= 9'(odd_q & {5{even[i]}}) << i;
  end

  logic [8:0] ones_q;
  always_ff @(posedge clk) ones_q <= ones;

  logic [4:0] fewer, more;  // than four, by the index
  assign fewer = {ones_q[0], ones_q[1], ones_q[2], ones_q[3], ones_q[4]};
  assign more  = ones_q[8:4];

  // How far half the disparity moves if it is positive, and if it is negative.
  logic [5:0] falls_q;
  always_ff @(posedge clk)
    falls_q <= 6'(fewer) | {more[4:1] & {4{xnor3_q}}, 2'd0} | 6'(more[4:1] & {4{xor3_q}});
  logic [5:0] rises_q;
  always_ff @(posedge clk)
    rises_q <= 6'(more) | {fewer[4:1] & {4{xor3_q}}, 2'd0} | 6'(fewer[4:1] & {4{xnor3_q}});

  logic [8:0] half_d, start_q;
  logic       more_q, fewer_q, top_q, invert;

  always_ff @(posedge clk) begin
    live_q    <= {live_q[2:0], display && !rst};
    control_q <= {control_q[3:0], control[1] == control[0], control[0]};

    {chain1_q, chain2_q} <= {chain, chain1_q};
    {xnor3_q, xor3_q}    <= kind_q;

    q3_q    <= chain2_q ^ 8'h55 & {8{kind_q[1]}};
    q4_q    <= live_q[2] ? q3_q : 8'h54 ^ {8{control_q[4]}};
    flag_q  <= live_q[2] ? xor3_q : !control_q[4];
    top_q   <= live_q[2] ? xnor3_q : control_q[5];
    start_q <= ones_q;
    more_q  <= |more[4:1];
    fewer_q <= |fewer[4:1];
  end

  // Bit k says that half the disparity is k - 4.
  logic [8:0] half_q;
  always_ff @(posedge clk) half_q <= half_d;

  logic positive_q, positive_n_q;
  always_ff @(posedge clk) positive_n_q <= !(|half_d[8:5]);
  assign positive_q = !positive_n_q;

  logic negative_q;
  always_ff @(posedge clk) negative_q <= |half_d[3:0];

  logic [5:0] down;
  assign down = {falls_q[0], falls_q[1], falls_q[2], falls_q[3], falls_q[4], falls_q[5]};

  always @* begin
    half_d = start_q & {9{half_q[4]}} | {4'd0, !live_q[3], 4'd0};
    for (int i = 0; i < 4; i++) half_d |= 9'(rises_q & {6{half_q[i]}} | down & {6{half_q[i+5]}})
        << i;
  end

  assign invert = positive_q && more_q || negative_q && fewer_q;
  assign symbol = {top_q ^ invert, flag_q, q4_q ^ {8{invert}}};
endmodule
