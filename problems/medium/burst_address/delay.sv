// The carry out of the low three address bits, and `last`, are worked out a beat ahead. The top six
// bits stay as they were loaded, and flip on the way out. Copies of `busy` share out its load.
module burst_address (
  input  logic        clk,
  input  logic        rst,
  input  logic        start,
  input  logic [11:0] first,
  input  logic [3:0]  length,
  input  logic [1:0]  size,
  input  logic [1:0]  burst,
  input  logic        advance,
  output logic        busy,
  output logic [11:0] address,
  output logic        last
);
  logic [11:0] first_q;
  logic [6:0]  allowed_q, mask, toggle;
  logic [5:0]  low_q, upper_n_q;
  logic [3:0]  left;
  logic [1:0]  below_q, ones_q;
  logic        idle_q, load_q, going_q, running_q, full, crossed, last_q;

  // Stored inverted, which saves gates.
  logic [3:0] left_n_q;
  logic       crossed_n_q, full_n_q;

  assign left    = ~left_n_q;
  assign crossed = ~crossed_n_q;
  assign full    = ~full_n_q;

  // The bits that a carry may enter. `ones_q` is the low two with those below the beat's size set.
  assign mask = {7{burst[0]}} | {7{burst[1]}} & {1'b0, size[1] ? {length[3:1], 3'b111}
      : size[0] ? {1'b0, length[3:1], 2'b11} : {2'd0, length[3:1], 1'b1}};

  logic load_en_l, load_clk;
  always_latch if (!clk) load_en_l = load_q;
  assign load_clk = clk & load_en_l;

  logic beat_en_l, beat_clk;
  always_latch if (!clk) beat_en_l = !running_q || advance;
  assign beat_clk = clk & beat_en_l;

  always_ff @(posedge load_clk) begin
    first_q   <= first;
    allowed_q <= mask;
    below_q   <= {size[1], |size};
  end

  // A burst is too short to carry into bit 6 twice, so what such a carry flips is known at once.
  always_ff @(posedge clk) begin
    upper_n_q <= ~{&first_q[10:6], &first_q[9:6], &first_q[8:6], &first_q[7:6], first_q[6], 1'b1};
  end

  assign address = {first_q[11:6] ^ (~upper_n_q & {6{crossed}}), low_q};
  assign last    = last_q;

  assign toggle[0]   = allowed_q[0] && (low_q[0] || !below_q[0]);
  assign toggle[1]   = allowed_q[1] && (below_q[1] ? low_q[1] : ones_q[0]);
  assign toggle[2]   = allowed_q[2] && &ones_q;
  assign toggle[6:3] = allowed_q[6:3] & {&low_q[5:3], &low_q[4:3], low_q[3], 1'b1} & {4{full}};

  always_ff @(posedge clk) begin
    busy      <= !rst && (busy ? !(advance && last_q) : start);
    going_q   <= !rst && (going_q ? !(advance && last_q) : start);
    running_q <= !rst && (busy ? !(advance && last_q) : start);
    load_q    <= rst || (idle_q ? !start : advance && last_q);
    idle_q    <= rst || (idle_q ? !start : advance && last_q);
  end

  always_ff @(posedge beat_clk) begin
    low_q     <= idle_q ? first[5:0] : low_q ^ toggle[5:0];
    ones_q    <= !going_q ? first[1:0] | {size[1], |size}
               : {ones_q[1] ^ (ones_q[0] && allowed_q[1]), !ones_q[0]} | below_q;
    full_n_q <= ~(going_q
                  ? (below_q[1] ? !low_q[2]
                     : low_q[2] && (below_q[0] ? ones_q == 2'b01 : ones_q == 2'b10))
                  : first[2] && &(first[1:0] | {size[1], |size}));
    crossed_n_q <= ~(going_q && (crossed || toggle[6]));
    left_n_q    <= ~(busy ? left ^ {~|left[2:0], ~|left[1:0], !left[0], 1'b1} : length);
    last_q      <= busy ? left == 4'd1 : length == 4'd0;
  end
endmodule
