// Each data byte is blocked at its input unless this cycle uses it, and all storage is gated. Loads
// and stores have their own latches and selectors, which costs area.
module load_store_unit (
  input  logic        clk,
  input  logic        rst,
  input  logic        req_valid,
  output logic        req_ready,
  input  logic        req_store,
  input  logic [1:0]  req_size,
  input  logic        req_unsigned,
  input  logic [7:0]  req_address,
  input  logic [31:0] req_data,
  output logic        mem_valid,
  output logic        mem_write,
  output logic [5:0]  mem_address,
  output logic [3:0]  mem_strobes,
  output logic [31:0] mem_wdata,
  input  logic        mem_ack,
  input  logic        mem_error,
  input  logic [31:0] mem_rdata,
  output logic        done,
  output logic        fault,
  output logic [31:0] result
);
  logic [5:0] word, carries;
  logic [3:0] covered, at;
  logic [1:0] offset, size;
  logic       busy_q, second_q, split_load_q, is_unsigned, taking, acked, split, going_on;
  logic       request_clk, step_clk;

  // The enables settle while the clock is high, so OR gates can stop the clocks without a glitch.
  assign taking      = req_valid && !busy_q;
  assign acked       = mem_ack && busy_q;
  assign step_clk    = clk || !(rst || taking || acked);
  assign request_clk = step_clk || busy_q;

  always_latch
    if (!request_clk)
      {word, offset, size, mem_write, is_unsigned} =
          {req_address, req_size, req_store, req_unsigned};

  assign covered  = {size[1], size[1], |size, 1'b1};
  assign at       = 4'd1 << offset;
  assign split    = (size[1] && |offset) || (covered[1] && &offset);
  assign going_on = acked && split && !second_q && !mem_error;

  always_ff @(posedge request_clk) split_load_q <= split && !mem_write;
  always_ff @(posedge step_clk) begin
    busy_q   <= !rst && (taking || going_on);
    second_q <= !rst && going_on;
  end

  assign req_ready = !busy_q;
  assign mem_valid = busy_q;
  assign fault     = mem_error;
  assign done      = acked && (mem_error || second_q || !split);

  assign carries[0] = second_q;
  for (genvar i = 0; i < 5; i++) assign carries[i+1] = carries[i] && word[i];
  assign mem_address = word ^ carries;

  assign mem_strobes[0] = second_q || at[0];
  assign mem_strobes[1] = second_q ? size[1] && offset[1] : !offset[1] && (offset[0] || covered[1]);
  assign mem_strobes[2] = second_q ? size[1] && at[3]
      : offset[1] ? !offset[0] : size[1] || (offset[0] && covered[1]);
  assign mem_strobes[3] = !second_q && (size[1] || (offset[1] && (offset[0] || covered[1])));

  logic [31:0] data_n, read_n, merged, loaded;
  logic [23:0] first_n_l;
  logic [3:0]  storing, loading;
  logic        first_clk, byte_sign, half_sign;

  assign storing = {req_size[1], req_size[1], |req_size, 1'b1} & {4{taking && req_store}};
  assign loading = mem_strobes & {4{acked && !mem_write}};

  for (genvar k = 0; k < 4; k++) begin : g_lane
    logic [7:0] byte_n_l, sent, gathered;
    logic       lane_clk;

    assign lane_clk = request_clk || !storing[k];
    always_latch if (!lane_clk) byte_n_l = ~(req_data[8*k+:8] & {8{storing[k]}});
    assign data_n[8*k+:8] = byte_n_l;
    assign read_n[8*k+:8] = ~(mem_rdata[8*k+:8] & {8{loading[k]}});

    always @* begin
      sent     = 8'd0;
      gathered = 8'd0;
      for (int j = 0; j < 4; j++) begin
        sent     |= ~data_n[8*j+:8] & {8{mem_write && (j <= k ? busy_q && !second_q : second_q)
                                         && covered[j] && at[(k+4-j)%4]}};
        gathered |= merged[8*j+:8] & {8{!mem_write && covered[k] && at[(j+4-k)%4]}};
      end
    end

    assign mem_wdata[8*k+:8] = sent;
    assign loaded[8*k+:8]    = gathered;
  end

  // The two words of a split load use different lanes, so they merge before they are rotated.
  assign first_clk = step_clk || !(busy_q && split_load_q && !second_q);
  always_latch if (!first_clk) first_n_l = read_n[31:8];
  assign merged = ~(read_n & {first_n_l | {24{!(second_q && split_load_q)}}, 8'hff});

  assign byte_sign = !is_unsigned && !covered[1] && loaded[7];
  assign half_sign = byte_sign || (!is_unsigned && !size[1] && loaded[15]);
  assign result    = loaded | {{16{half_sign}}, {8{byte_sign}}, 8'd0};
endmodule
